package io.github.headroom.headroom.hadoop.keys;

import java.lang.reflect.Field;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import org.apache.hadoop.conf.Configuration;

/**
 * These are the keys that the option {@code set} gives. Hadoop ignores a key that it does not know, so this class notes
 * which of them Hadoop has read.
 */
public final class Overrides {
  private final Map<String, String> values = new TreeMap<>();
  private final Set<String> read = ConcurrentHashMap.newKeySet();
  private final Set<String> readAsBoolean = ConcurrentHashMap.newKeySet();

  /** Takes texts of the form KEY=VALUE. The message of an IllegalArgumentException is for the user. */
  public Overrides(List<String> settings) {
    for (String setting : settings) {
      String[] halves = setting.split("=", 2);
      if (halves.length < 2 || halves[0].isBlank()) {
        throw new IllegalArgumentException("bad value \"" + setting + "\" for option set: write set=KEY=VALUE");
      }
      if (values.put(halves[0].strip(), halves[1]) != null) {
        throw new IllegalArgumentException("the key " + halves[0] + " is set twice");
      }
    }
  }

  public Set<String> keys() {
    return values.keySet();
  }

  /**
   * Sets the keys, and watches for reads of them. The watch is in the configuration's Properties, because Hadoop copies
   * a configuration many times, each time by cloning those.
   */
  public void applyTo(Configuration configuration) {
    if (values.isEmpty()) {
      return;
    }
    values.forEach(configuration::set);
    try {
      Field field = Configuration.class.getDeclaredField("properties");
      field.setAccessible(true);
      Properties watched = new Watched();
      watched.putAll((Properties) field.get(configuration));
      field.set(configuration, watched);
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException(e);
    }
  }

  /**
   * Refuses a key that was never read, unless the predicate says that Hadoop finds it without a read that can be seen.
   * It also refuses a value other than true or false for a key that was read as a boolean.
   */
  public void requireHeeded(String reader, Predicate<String> isFoundUnseen) {
    values.forEach((key, value) -> {
      if (!read.contains(key) && !isFoundUnseen.test(key)) {
        throw new IllegalArgumentException(reader + " never reads the key " + key
            + ", so setting it would change nothing: check its spelling, and that this build has it");
      }
      if (readAsBoolean.contains(key) && !value.strip().matches("(?i)true|false")) {
        throw new IllegalArgumentException("the key " + key + " takes true or false, and not \"" + value + "\"");
      }
    });
  }

  @SuppressWarnings("serial") // It is never serialized.
  private final class Watched extends Properties {
    @Override
    public String getProperty(String key) {
      if (values.containsKey(key) && read.add(key) && isAskedForBoolean()) {
        readAsBoolean.add(key);
      }
      return super.getProperty(key);
    }

    /**
     * Reports whether Configuration.getBoolean is the caller. That method silently uses its default for any text other
     * than true and false.
     */
    private static boolean isAskedForBoolean() {
      return StackWalker.getInstance().walk(frames -> frames.anyMatch(frame ->
          frame.getMethodName().equals("getBoolean") && frame.getClassName().equals(Configuration.class.getName())));
    }
  }
}
