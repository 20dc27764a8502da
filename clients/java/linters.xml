<?xml version="1.0" encoding="UTF-8"?>
<!-- The formatter and the linter. They also check the driver and the example, which lie outside
     this Maven project, so scripts/clients/java.sh fetches and runs them. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <groupId>quipu</groupId>
  <artifactId>linters</artifactId>
  <version>0</version>
  <packaging>pom</packaging>

  <!-- The last versions that run on Java 17. -->
  <dependencies>
    <dependency>
      <groupId>com.google.googlejavaformat</groupId>
      <artifactId>google-java-format</artifactId>
      <version>1.28.0</version>
    </dependency>
    <dependency>
      <groupId>com.google.errorprone</groupId>
      <artifactId>error_prone_core</artifactId>
      <version>2.42.0</version>
    </dependency>
  </dependencies>
</project>
