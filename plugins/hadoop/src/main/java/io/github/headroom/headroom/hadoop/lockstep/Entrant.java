package io.github.headroom.headroom.hadoop.lockstep;

import io.github.headroom.headroom.hadoop.build.Build;
import io.github.headroom.headroom.hadoop.build.BuildLoader;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** An Entrant is a variant together with the build of Hadoop that it runs on. */
final class Entrant {
  private static final String FACTORY = "io.github.headroom.headroom.hadoop.cluster.Clusters";

  private final Plan.Variant variant;
  private final BuildLoader loader;
  private final Driven.Factory factory;

  /**
   * Loads every variant. Normally they share Hadoop's classes, so that the JIT compiler needs to compile those only
   * once. But if one variant has its own build, every variant gets its own copy. Code that serves only one variant is
   * compiled better, so sharing among the others would be unfair to them.
   */
  static List<Entrant> allOf(List<Plan.Variant> variants) throws Refusal {
    boolean apart = variants.stream().anyMatch(variant -> variant.hadoop != null);
    BuildLoader shared = apart ? null : load(Build.bundled(), variants);
    List<Entrant> entrants = new ArrayList<>();
    for (Plan.Variant variant : variants) {
      entrants.add(new Entrant(variant, apart ? load(buildOf(variant), List.of(variant)) : shared));
    }
    return entrants;
  }

  private static Build buildOf(Plan.Variant variant) throws Refusal {
    try {
      return variant.hadoop == null ? Build.bundled() : Build.in(variant.hadoop);
    } catch (IllegalArgumentException e) {
      throw new Refusal(e.getMessage());
    }
  }

  private static BuildLoader load(Build build, List<Plan.Variant> variants) {
    for (Plan.Variant variant : variants) {
      if (variant.jarFor33 != null && build.version().startsWith("3.3.")) {
        variant.jars = List.of(variant.jarFor33);
      }
    }
    List<Path> jars = variants.stream().flatMap(variant -> variant.jars.stream()).map(Path::of).toList();
    return new BuildLoader(List.of(), build, jars);
  }

  private Entrant(Plan.Variant variant, BuildLoader loader) throws Refusal {
    this.variant = variant;
    this.loader = loader;
    takeThread();
    try {
      factory = loader.loadClass(FACTORY).asSubclass(Driven.Factory.class).getConstructor().newInstance();
    } catch (ReflectiveOperationException | LinkageError e) {
      throw misfit(e);
    }
  }

  /**
   * Sets this thread's class loader to the build's. Call it before each call into the build, because Hadoop looks for
   * classes through the thread that it runs on.
   */
  void takeThread() {
    Thread.currentThread().setContextClassLoader(loader);
  }

  String name() {
    return variant.name;
  }

  /** Says which build of Hadoop was loaded. */
  String build() {
    takeThread();
    return variant.hadoop == null ? "Hadoop " + factory.version() : loader.build().description();
  }

  Driven create(Plan plan, Plan.Cell cell) throws IOException, Refusal {
    takeThread();
    try {
      return factory.create(plan, variant, cell);
    } catch (LinkageError e) {
      throw misfit(e);
    }
  }

  void requireKeysHeeded() throws Refusal {
    factory.requireKeysHeeded(variant);
  }

  private Refusal misfit(Throwable cause) {
    return new Refusal("the classes of " + variant.name + " do not fit: " + cause);
  }
}
