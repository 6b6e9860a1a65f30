package io.github.headroom.headroom.hadoop;

import io.github.headroom.headroom.hadoop.build.Build;
import io.github.headroom.headroom.hadoop.build.BuildLoader;
import io.github.headroom.headroom.sdk.Options;
import io.github.headroom.headroom.sdk.Plugin;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.nio.file.Path;
import java.util.List;

/** Serves Hadoop's classes, another build of them or a patch, as a plugin. */
public final class Main {
  private static final String ADAPTER = Main.class.getPackageName() + ".adapter.HadoopPlugin";

  private Main() {}

  public static void main(String[] arguments) {
    Plugin.serve(Main::configure);
  }

  /** Nothing here may touch a class of Hadoop's, because the options decide where those come from. */
  private static Plugin configure(Options options) {
    String hadoop = options.text("hadoop", "", "a folder with the jars of another build of Hadoop");
    String classpath = options.text("classpath", "", "a jar or a folder of jars, whose classes come before Hadoop's");
    Build build = options.isGiven("hadoop") ? Build.in(hadoop) : Build.bundled();
    List<Path> patch = classpath.isEmpty() ? List.of() : BuildLoader.patchAt(Path.of(classpath));
    BuildLoader loader = new BuildLoader(patch, build, List.of());
    // Hadoop finds classes through it, and the workers inherit it.
    Thread.currentThread().setContextClassLoader(loader);
    try {
      Method configure = loader.loadClass(ADAPTER).getMethod("configure", Options.class, BuildLoader.class);
      return (Plugin) configure.invoke(null, options, loader);
    } catch (InvocationTargetException e) {
      throw e.getCause() instanceof IllegalArgumentException usage ? usage : misfit(hadoop, classpath, e.getCause());
    } catch (LinkageError | ReflectiveOperationException e) {
      throw misfit(hadoop, classpath, e);
    }
  }

  private static RuntimeException misfit(String hadoop, String classpath, Throwable cause) {
    String given = (hadoop + " " + classpath).strip();
    return cause instanceof LinkageError && !given.isEmpty()
        ? new IllegalArgumentException("the classes in " + given + " do not fit: " + cause, cause)
        : new IllegalStateException(cause);
  }
}
