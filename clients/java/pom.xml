<!-- Only fetches the driver. Maven resolves an extension by itself, where a dependency would take a plug-in and its many jars. -->
<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>barge</groupId>
  <artifactId>clients</artifactId>
  <version>0</version>
  <build>
    <extensions>
      <extension>
        <groupId>org.postgresql</groupId>
        <artifactId>postgresql</artifactId>
        <version>42.7.15</version>
      </extension>
    </extensions>
  </build>
</project>
