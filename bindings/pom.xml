<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.h5slab</groupId>
    <artifactId>h5slab-parent</artifactId>
    <version>0.1.0</version>
  </parent>
  <artifactId>h5slab-bindings</artifactId>

  <name>h5slab bindings</name>
  <description>Finds and loads libhdf5, and holds jextract's stubs for it. Internal to h5slab.</description>
</project>
