<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <groupId>io.github.headroom</groupId>
  <artifactId>headroom-yarn</artifactId>
  <version>1</version>
  <description>Hadoop's Capacity Scheduler, faster with many queues, users or applications, and with the same allocations</description>

  <properties>
    <hadoop.version>3.5.0</hadoop.version>
    <!-- The folder of src/main that has what differs between releases. -->
    <hadoop.line>hadoop-3.4</hadoop.line>
    <maven.compiler.release>8</maven.compiler.release>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
  </properties>

  <dependencies>
    <dependency>
      <groupId>org.apache.hadoop</groupId>
      <artifactId>hadoop-yarn-server-resourcemanager</artifactId>
      <version>${hadoop.version}</version>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>org.apache.hadoop</groupId>
      <artifactId>hadoop-common</artifactId>
      <version>${hadoop.version}</version>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>org.apache.hadoop</groupId>
      <artifactId>hadoop-yarn-server-timelineservice</artifactId>
      <version>${hadoop.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.junit.jupiter</groupId>
      <artifactId>junit-jupiter</artifactId>
      <version>5.14.5</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <directory>${project.basedir}/target/${hadoop.version}</directory>
    <finalName>${project.artifactId}</finalName>
    <plugins>
      <plugin>
        <artifactId>maven-resources-plugin</artifactId>
        <version>3.5.0</version>
      </plugin>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <version>3.16.0</version>
        <configuration>
          <proc>none</proc>
          <compilerArgs>
            <!-- Later JDKs warn of release 8 itself. -->
            <arg>-Xlint:all,-options</arg>
            <arg>-Werror</arg>
          </compilerArgs>
        </configuration>
        <executions>
          <execution>
            <id>default-compile</id>
            <configuration>
              <compileSourceRoots>
                <root>${project.basedir}/src/main/java</root>
                <root>${project.basedir}/src/main/${hadoop.line}</root>
              </compileSourceRoots>
            </configuration>
          </execution>
          <execution>
            <id>default-testCompile</id>
            <configuration>
              <!-- The tests drive the scheduler with the rig of the benchmark. -->
              <compileSourceRoots>
                <root>${project.basedir}/src/test/java</root>
                <root>${project.basedir}/../plugins/hadoop/src/main/java/io/github/headroom/headroom/hadoop/rig</root>
              </compileSourceRoots>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <version>3.6.1</version>
        <configuration>
          <!-- Hadoop keeps its resource types and its metrics in static fields. -->
          <reuseForks>false</reuseForks>
          <forkCount>1C</forkCount>
          <!--
            The tests are too short to repay the second compiler. Hadoop's preemption breaks ties by the hash codes of
            objects, so those are made equal. FootprintTest needs a collector that leaves no dead object in place.
            Hadoop's web server needs the package opened, by an option that Java 8 must ignore.
          -->
          <argLine>
            -XX:TieredStopAtLevel=1
            -XX:+UnlockExperimentalVMOptions -XX:hashCode=2
            -XX:+UseSerialGC -XX:MarkSweepDeadRatio=0
            -XX:+IgnoreUnrecognizedVMOptions --add-opens=java.base/java.lang=ALL-UNNAMED
          </argLine>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <version>3.5.1</version>
      </plugin>
      <!-- The tests of explain fetch older releases through this. -->
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
        <version>3.11.0</version>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <profile>
      <id>hadoop-3.3</id>
      <activation>
        <property>
          <name>hadoop.version</name>
          <value>3.3.6</value>
        </property>
      </activation>
      <properties>
        <hadoop.line>hadoop-3.3</hadoop.line>
      </properties>
    </profile>
  </profiles>
</project>
