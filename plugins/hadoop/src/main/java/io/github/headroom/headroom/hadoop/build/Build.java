package io.github.headroom.headroom.hadoop.build;

import java.io.File;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.UUID;
import java.util.stream.Stream;

/**
 *
 * @param jars are in the order of a class path, and include this program's own
 * @param moved has the new name of each class that the build keeps in another package, by its usual name
 * @param version is that of Hadoop, and like the description is empty for the build that came with this program
 * @param description says which build it is
 */
public record Build(List<Path> jars, Map<String, String> moved, String version, String description) {
  private static final String RESOURCE_MANAGER = "org/apache/hadoop/yarn/server/resourcemanager/";
  private static final List<String> MOVABLE = List.of("UsersManager", "UserInfo");

  /** These are the jars that the scheduler runs on. Each is recognized by one of its classes. */
  private enum Part {
    RESOURCEMANAGER("hadoop-yarn-server-resourcemanager", RESOURCE_MANAGER + "ResourceManager"),
    SERVER_COMMON("hadoop-yarn-server-common", "org/apache/hadoop/yarn/server/utils/BuilderUtils"),
    YARN_COMMON("hadoop-yarn-common", "org/apache/hadoop/yarn/util/YarnVersionInfo"),
    YARN_API("hadoop-yarn-api", "org/apache/hadoop/yarn/conf/YarnConfiguration"),
    COMMON("hadoop-common", "org/apache/hadoop/conf/Configuration");

    final String artifact;
    private final String landmark;

    Part(String artifact, String landmark) {
      this.artifact = artifact;
      this.landmark = landmark;
    }

    boolean is(Jar jar) {
      return jar.classes().containsKey(landmark);
    }

    Optional<Jar> among(List<Jar> jars) {
      return jars.stream().filter(this::is).findFirst();
    }
  }

  /** Returns the build that came with this program. */
  public static Build bundled() {
    String[] own = System.getProperty("java.class.path").split(File.pathSeparator);
    return new Build(Stream.of(own).map(Path::of).toList(), Map.of(), "", "");
  }

  /** Returns the build that the option hadoop names. The message of an IllegalArgumentException is for the user. */
  public static Build in(String folder) {
    if (folder.isEmpty() || !Files.exists(Path.of(folder))) {
      throw new IllegalArgumentException("hadoop=" + folder + " is not there: give a folder of Hadoop's jars");
    }
    List<Jar> given = Folder.jarsOfHadoop(Path.of(folder)).stream().map(Jar::read).toList();
    List<Part> parts = Stream.of(Part.values()).filter(part -> part.among(given).isPresent()).toList();
    if (parts.isEmpty()) {
      throw new IllegalArgumentException("hadoop=" + folder + " holds none of the scheduler's jars, such as "
          + Part.RESOURCEMANAGER.artifact + ". For a few patched classes, use classpath=");
    }
    requireOneCopy(given);

    List<Jar> bundled = bundled().jars.stream().map(Jar::read).toList();
    Jar bundledManager = Part.RESOURCEMANAGER.among(bundled).orElseThrow();
    Jar leading = parts.get(0).among(given).orElseThrow();
    Jar versioned = leading.version().isEmpty() ? versionedAmong(given).orElse(bundledManager) : leading;
    for (Part part : Part.values()) {
      requireRelease(versioned, part, given, bundled);
    }
    // A bundled jar that the build replaces is left out entirely. Otherwise a class that the build has moved or deleted
    // would still be found in it.
    boolean sameRelease = versioned.release().equals(bundledManager.release());
    Stream<Jar> kept = bundled.stream()
        .filter(jar -> jar.classes().isEmpty() || sameRelease && parts.stream().noneMatch(part -> part.is(jar)));
    String origin = parts.size() == Part.values().length
        ? " from "
        : " with " + String.join(" and ", parts.stream().map(part -> part.artifact).toList()) + " from ";
    return new Build(
        Stream.concat(given.stream(), kept).map(Jar::path).toList(),
        Part.RESOURCEMANAGER.among(given).map(Build::movedIn).orElse(Map.of()),
        versioned.version(),
        "Hadoop " + versioned.version() + origin + folder + " (classes " + fingerprint(given) + ")");
  }

  private static Optional<Jar> versionedAmong(List<Jar> jars) {
    return Stream.of(Part.values())
        .flatMap(part -> part.among(jars).stream())
        .filter(jar -> !jar.version().isEmpty())
        .findFirst();
  }

  /** Refuses two different copies of a class, because the names of the files would decide which one is measured. */
  private static void requireOneCopy(List<Jar> given) {
    Map<String, Jar> holders = new HashMap<>();
    for (Jar jar : given) {
      boolean isPart = Stream.of(Part.values()).anyMatch(part -> part.is(jar));
      jar.classes().forEach((name, checksum) -> {
        Jar other = holders.putIfAbsent(name, jar);
        boolean differs = other != null && !other.classes().get(name).equals(checksum);
        if (differs && (isPart || Stream.of(Part.values()).anyMatch(part -> part.is(other)))) {
          throw new IllegalArgumentException(other.path() + " and " + jar.path() + " have different copies of "
              + name.replace('/', '.') + ": keep one of the two in the folder");
        }
      });
    }
  }

  private static void requireRelease(Jar versioned, Part part, List<Jar> given, List<Jar> bundled) {
    Jar jar = part.among(given).or(() -> part.among(bundled)).orElseThrow();
    if (!jar.version().isEmpty() && !jar.release().equals(versioned.release())) {
      throw new IllegalArgumentException(versioned.path() + " is of Hadoop " + versioned.version()
          + ", and would run on " + jar.path() + ", of " + jar.version() + ": put its own " + part.artifact
          + " in the folder, with all the jars that it needs");
    }
  }

  private static Map<String, String> movedIn(Jar resourceManager) {
    Map<String, String> moved = new HashMap<>();
    for (String simpleName : MOVABLE) {
      String usual = RESOURCE_MANAGER + "scheduler/capacity/" + simpleName;
      List<String> found = resourceManager.classes().keySet().stream()
          .filter(name -> name.endsWith("/" + simpleName))
          .toList();
      if (found.size() == 1 && !found.contains(usual)) {
        moved.put(usual, found.get(0));
      }
    }
    return moved;
  }

  /** Returns a hash that depends only on Hadoop's classes, and not on how they are packed into jars. */
  private static String fingerprint(List<Jar> jars) {
    Map<String, Long> classes = new TreeMap<>();
    jars.forEach(jar -> jar.classes().forEach(classes::putIfAbsent));
    return UUID.nameUUIDFromBytes(classes.toString().getBytes(StandardCharsets.UTF_8)).toString().substring(0, 8);
  }
}
