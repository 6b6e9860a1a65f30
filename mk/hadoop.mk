.PHONY: hadoop test-hadoop

MAVEN = mvn -B -q -f plugins/hadoop $(if $(HADOOP_VERSION),-Dhadoop.version=$(HADOOP_VERSION))

hadoop: ## Build the Hadoop plugin (needs JDK 17 and Maven); choose a release with HADOOP_VERSION
	rm -rf plugins/hadoop/target/dependency
	$(MAVEN) -DskipTests package
	rm -rf bin/hadoop
	mkdir -p bin/hadoop
	cp plugins/hadoop/target/*.jar plugins/hadoop/target/dependency/*.jar bin/hadoop/
	cp plugins/hadoop/headroom-plugin-hadoop bin/

test-hadoop: build hadoop ## Run the tests that need Java
	$(MAVEN) test
	go test -count=1 -tags hadoop ./plugins/hadoop ./capacity/config
