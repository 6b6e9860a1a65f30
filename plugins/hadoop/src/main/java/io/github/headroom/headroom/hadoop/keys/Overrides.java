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

/** The keys of the option set. Hadoop ignores a key that it does not know, so these note which ones it has read. */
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

  /** Hadoop copies a configuration many times, each time by cloning its properties. So it is they that keep watch. */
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

  /** Refuses a setting that has had no effect, unless Hadoop finds its key in a way that cannot be seen. */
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

  @SuppressWarnings("serial") // it is never stored
  private final class Watched extends Properties {
    @Override
    public String getProperty(String key) {
      if (values.containsKey(key) && read.add(key) && isAskedForBoolean()) {
        readAsBoolean.add(key);
      }
      return super.getProperty(key);
    }

    /** That method takes its default in place of any text but true and false. */
    private static boolean isAskedForBoolean() {
      return StackWalker.getInstance().walk(frames -> frames.anyMatch(frame ->
          frame.getMethodName().equals("getBoolean") && frame.getClassName().equals(Configuration.class.getName())));
    }
  }
}
