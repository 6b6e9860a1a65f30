package io.github.headroom.headroom.hadoop.build;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Finds the jars in what a user has named. */
final class Folder {
  /** These are the parts of share/hadoop that are on a ResourceManager's class path. */
  private static final List<String> OF_A_DISTRIBUTION =
      List.of("common", "common/lib", "hdfs", "hdfs/lib", "yarn", "yarn/lib", "yarn/timelineservice");
  /** A build leaves these beside the jars that it runs on. The client's jars hold second copies of the classes. */
  private static final Pattern NOT_TO_RUN =
      Pattern.compile(".*-(tests|sources|javadoc)\\.jar|hadoop-client-(api|runtime|minicluster)-.*|\\._.*");

  private Folder() {}

  /** Takes a distribution, its share/hadoop, any other folder with jars at some depth, or one jar. */
  static List<Path> jarsOfHadoop(Path folder) {
    Path share = Files.isDirectory(folder.resolve("share/hadoop")) ? folder.resolve("share/hadoop") : folder;
    boolean isDistribution = Files.isDirectory(share.resolve("common/lib")) && Files.isDirectory(share.resolve("yarn"));
    Stream<Path> jars = isDistribution
        ? OF_A_DISTRIBUTION.stream().map(share::resolve).filter(Files::exists).flatMap(part -> jars(part, 1).stream())
        : jars(folder, Integer.MAX_VALUE).stream();
    return jars.filter(jar -> !NOT_TO_RUN.matcher(jar.getFileName().toString()).matches()).toList();
  }

  /** Returns the jars in a folder, in order of name. Given a file, it returns just that file. */
  static List<Path> jars(Path folder, int depth) {
    if (!Files.isDirectory(folder)) {
      return List.of(folder);
    }
    try (Stream<Path> files = Files.walk(folder, depth, FileVisitOption.FOLLOW_LINKS)) {
      return files.filter(file -> file.toString().endsWith(".jar") && !Files.isDirectory(file)).sorted().toList();
    } catch (IOException | UncheckedIOException e) {
      throw new IllegalArgumentException(folder + " cannot be read: " + e.getMessage(), e);
    }
  }
}
