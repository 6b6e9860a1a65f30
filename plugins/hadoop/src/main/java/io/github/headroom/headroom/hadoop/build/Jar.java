package io.github.headroom.headroom.hadoop.build;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.Map;
import java.util.Properties;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;

/**
 * A Jar describes the classes of Hadoop's that a jar holds. The file may have any name.
 *
 * @param classes has the checksum of each class of Hadoop's, by its name as in {@code org/apache/hadoop/Name}
 * @param version is empty if the jar does not tell
 */
record Jar(Path path, Map<String, Long> classes, String version) {
  private static final Pattern MAVENS_NOTE = Pattern.compile("META-INF/maven/org.apache.hadoop/[^/]+/pom.properties");
  private static final Pattern VERSION_IN_NAME = Pattern.compile("hadoop-.*?-(\\d+\\.\\d+\\.\\d+.*)\\.jar");
  private static final String SUFFIX = ".class";

  /**
   * Reads a jar, and refuses a broken one. A class loader would silently skip it, and leave the stock classes in force.
   */
  static Jar read(Path path) {
    Map<String, Long> classes = new TreeMap<>();
    Matcher named = VERSION_IN_NAME.matcher(path.getFileName().toString());
    String version = named.matches() ? named.group(1) : "";
    try (ZipFile zip = new ZipFile(path.toFile())) {
      for (ZipEntry entry : zip.stream().toList()) {
        String name = entry.getName();
        if (isHadoopsClass(name)) {
          classes.put(name.substring(0, name.length() - SUFFIX.length()), entry.getCrc());
        } else if (name.startsWith("META-INF/maven/") && MAVENS_NOTE.matcher(name).matches()) {
          version = versionIn(zip, entry);
        }
      }
    } catch (IOException e) {
      throw new IllegalArgumentException(path + " cannot be read as a jar: " + e.getMessage(), e);
    }
    return new Jar(path, classes, version);
  }

  private static boolean isHadoopsClass(String entry) {
    return entry.startsWith("org/apache/hadoop/")
        && !entry.startsWith("org/apache/hadoop/thirdparty/")
        && entry.endsWith(SUFFIX)
        && !entry.endsWith("/package-info" + SUFFIX);
  }

  private static String versionIn(ZipFile zip, ZipEntry note) throws IOException {
    Properties properties = new Properties();
    try (InputStream text = zip.getInputStream(note)) {
      properties.load(text);
    }
    return properties.getProperty("version", "");
  }

  /** Returns the version without any suffix, as 3.4.0 for 3.4.0-SNAPSHOT. */
  String release() {
    return version.replaceFirst("^(\\d+\\.\\d+\\.\\d+).*", "$1");
  }
}
