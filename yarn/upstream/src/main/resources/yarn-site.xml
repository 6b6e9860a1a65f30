<?xml version="1.0"?>
<!-- Each JVM of tests keeps its files in a folder of its own. -->
<configuration>
  <property>
    <name>hadoop.tmp.dir</name>
    <value>${java.io.tmpdir}/hadoop</value>
  </property>
  <property>
    <name>yarn.node-attribute.fs-store.root-dir</name>
    <value>file://${java.io.tmpdir}/attributes</value>
  </property>
  <property>
    <name>yarn.node-labels.fs-store.root-dir</name>
    <value>file://${java.io.tmpdir}/labels</value>
  </property>
</configuration>
