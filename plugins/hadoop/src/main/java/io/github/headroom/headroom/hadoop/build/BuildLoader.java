package io.github.headroom.headroom.hadoop.build;

import java.io.IOException;
import java.io.InputStream;
import java.net.MalformedURLException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.commons.ClassRemapper;
import org.objectweb.asm.commons.Remapper;

/**
 * Loads one build of Hadoop in isolation from every other. It also loads its own copy of each of our classes that
 * refers to Hadoop's. Only the packages that know nothing of Hadoop are shared with the program.
 */
public final class BuildLoader extends URLClassLoader {
  private static final String OURS = "io.github.headroom.headroom.";
  private static final List<String> SHARED = List.of(OURS + "sdk.", OURS + "hadoop.build.", OURS + "hadoop.lockstep.");

  static {
    registerAsParallelCapable();
  }

  private final Build build;
  private final ClassLoader patchAlone;

  /** The patch comes before the build's jars, and the additions after them. */
  public BuildLoader(List<Path> patch, Build build, List<Path> additions) {
    super(urls(Stream.of(patch, build.jars(), additions).flatMap(List::stream)), ClassLoader.getPlatformClassLoader());
    this.build = build;
    patchAlone = patch.isEmpty() ? null : new URLClassLoader(urls(patch.stream()), null);
  }

  /** Returns the class path of a patch. For a folder, that is the folder itself and then its jars, in order of name. */
  public static List<Path> patchAt(Path classpath) {
    if (!Files.exists(classpath)) {
      throw new IllegalArgumentException("classpath " + classpath + " is not there: give a jar, or a folder of jars");
    }
    Stream<Path> jars = Folder.jars(classpath, 1).stream().map(Jar::read).map(Jar::path);
    return Stream.concat(Stream.of(classpath).filter(Files::isDirectory), jars).toList();
  }

  private static URL[] urls(Stream<Path> entries) {
    return entries.map(BuildLoader::url).toArray(URL[]::new);
  }

  private static URL url(Path entry) {
    try {
      return entry.toUri().toURL();
    } catch (MalformedURLException e) {
      throw new IllegalStateException(e);
    }
  }

  public Build build() {
    return build;
  }

  public boolean isPatched() {
    return patchAlone != null;
  }

  public boolean isInPatch(String className) {
    return isPatched() && patchAlone.getResource(fileOf(className)) != null;
  }

  /** Returns the name under which the build has a class of Hadoop's. */
  public String nameOf(String usualName) {
    return whereIs(usualName.replace('.', '/')).replace('/', '.');
  }

  /** A nested class moves with the one that holds it. */
  private String whereIs(String internalName) {
    String outermost = internalName.split("\\$", 2)[0];
    return build.moved().getOrDefault(outermost, outermost) + internalName.substring(outermost.length());
  }

  private static String fileOf(String className) {
    return className.replace('.', '/') + ".class";
  }

  @Override
  protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
    boolean shared = SHARED.stream().anyMatch(name::startsWith);
    return shared ? BuildLoader.class.getClassLoader().loadClass(name) : super.loadClass(name, resolve);
  }

  /**
   * If the build has moved a class, this rewrites the adapter's references to it. The adapter's calls then stay direct,
   * with no reflection to slow them.
   */
  @Override
  protected Class<?> findClass(String name) throws ClassNotFoundException {
    if (build.moved().isEmpty() || !name.startsWith(OURS + "hadoop.adapter.")) {
      return super.findClass(name);
    }
    ClassWriter renamed = new ClassWriter(0);
    try (InputStream original = getResourceAsStream(fileOf(name))) {
      new ClassReader(original).accept(new ClassRemapper(renamed, new Remapper(Opcodes.ASM9) {
        @Override
        public String map(String internalName) {
          return whereIs(internalName);
        }
      }), 0);
    } catch (IOException e) {
      throw new ClassNotFoundException(name, e);
    }
    byte[] code = renamed.toByteArray();
    return defineClass(name, code, 0, code.length);
  }
}
