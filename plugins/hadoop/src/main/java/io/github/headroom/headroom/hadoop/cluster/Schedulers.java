package io.github.headroom.headroom.hadoop.cluster;

import io.github.headroom.headroom.hadoop.lockstep.Plan;
import io.github.headroom.headroom.hadoop.lockstep.Refusal;
import java.net.URISyntaxException;
import java.nio.file.Path;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.commons.lang3.reflect.FieldUtils;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;

/** Makes the scheduler of a variant. */
final class Schedulers {
  private static final String OF_THE_JAR = "io.github.headroom.headroom.yarn.HeadroomScheduler";

  private Schedulers() {}

  static CapacityScheduler create(Plan.Variant variant) throws Refusal {
    try {
      Class<?> found = Class.forName(variant.scheduler);
      if (!CapacityScheduler.class.isAssignableFrom(found)) {
        throw new Refusal(variant.scheduler + " does not extend " + CapacityScheduler.class.getName());
      }
      // A jar can be hidden by Hadoop's or by another variant's, which would then be measured in its place.
      Path source = Path.of(found.getProtectionDomain().getCodeSource().getLocation().toURI());
      if (!variant.jars.isEmpty() && !variant.jars.contains(source.toString())) {
        throw new Refusal("the class " + variant.scheduler + " comes from " + source
            + ", and not from the classpath of " + variant.name
            + ": give your scheduler a name of its own");
      }
      return found.asSubclass(CapacityScheduler.class).getConstructor().newInstance();
    } catch (ClassNotFoundException e) {
      String places = variant.jars.isEmpty() ? variant.hadoop : String.join(", ", variant.jars);
      throw new Refusal("there is no class " + variant.scheduler + " in " + places);
    } catch (ReflectiveOperationException | LinkageError | URISyntaxException e) {
      throw new Refusal("the class " + variant.scheduler + " cannot be created with no arguments: "
          + ExceptionUtils.getRootCause(e));
    }
  }

  /**
   * Refuses the variant if Headroom's jar has switched itself off, as it does on a Hadoop that it does not fit. Stock
   * would otherwise be measured under the jar's name.
   */
  static void requireOn(CapacityScheduler scheduler, Plan.Variant variant) throws Refusal {
    try {
      if (variant.scheduler.equals(OF_THE_JAR) && FieldUtils.readField(scheduler, "installer", true) == null) {
        throw new Refusal(variant.name + " would be stock, since the jar switches itself off on this build of Hadoop");
      }
    } catch (IllegalAccessException e) {
      throw new IllegalStateException(e);
    }
  }
}
