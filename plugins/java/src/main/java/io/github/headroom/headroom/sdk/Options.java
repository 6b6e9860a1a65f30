package io.github.headroom.headroom.sdk;

import io.github.headroom.headroom.protocol.Declaration;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * This class reads the options of {@code NAME:option=value}. Reading an option declares it, and its value is then
 * stored with every run. An option that is given and never read is an error.
 */
public final class Options {
  private static final Pattern DURATION = Pattern.compile("(\\d{1,9}(?:\\.\\d+)?)(ns|us|µs|ms|s|m|h)");
  private static final Map<String, TimeUnit> UNITS = Map.of(
      "ns", TimeUnit.NANOSECONDS,
      "us", TimeUnit.MICROSECONDS,
      "µs", TimeUnit.MICROSECONDS,
      "ms", TimeUnit.MILLISECONDS,
      "s", TimeUnit.SECONDS,
      "m", TimeUnit.MINUTES,
      "h", TimeUnit.HOURS);

  private final Map<String, String> given;
  private final Map<String, Declaration.Option> read = new TreeMap<>();

  Options(Map<String, String> given) {
    this.given = given;
  }

  /** Returns an option's value, or the fallback if it was not given. */
  public String text(String name, String fallback, String usage) {
    String value = given.getOrDefault(name, fallback);
    read.put(name, Declaration.Option.newBuilder().setName(name).setValue(value).setUsage(usage).build());
    return value;
  }

  /** Reports whether an option was given, which tells an empty value from one that was left out. */
  public boolean isGiven(String name) {
    return given.containsKey(name);
  }

  /**
   * Reads every value of an option that was given several times. The harness allows that only for the option {@code
   * set}.
   */
  public List<String> list(String name, String usage) {
    String joined = text(name, "", usage);
    return isGiven(name) ? List.of(joined.split(":", -1)) : List.of();
  }

  /** Reads a whole number. */
  public int integer(String name, int fallback, String usage) {
    try {
      return Integer.parseInt(text(name, String.valueOf(fallback), usage));
    } catch (NumberFormatException e) {
      throw badValue(name, "a whole number");
    }
  }

  /** Reads a number with a unit, such as {@code 10ms} or {@code 1.5s}. */
  public Duration duration(String name, String fallback, String usage) {
    Matcher parts = DURATION.matcher(text(name, fallback, usage));
    if (!parts.matches()) {
      throw badValue(name, "a number with a unit, such as 10ms or 1.5s");
    }
    long unit = UNITS.get(parts.group(2)).toNanos(1);
    return Duration.ofNanos(Math.round(Double.parseDouble(parts.group(1)) * unit));
  }

  /** Makes the error to throw for an option that has been read. */
  public IllegalArgumentException badValue(String name, String wanted) {
    String value = read.get(name).getValue();
    return new IllegalArgumentException("bad value \"" + value + "\" for option " + name + ": use " + wanted);
  }

  /** Returns the options in force, once all have been read. */
  Collection<Declaration.Option> inForce() {
    for (String name : new TreeSet<>(given.keySet())) {
      if (!read.containsKey(name)) {
        String advice = read.isEmpty() ? "the plugin has none" : "use " + String.join(", ", read.keySet());
        throw new IllegalArgumentException("unknown option \"" + name + "\": " + advice);
      }
    }
    return read.values();
  }
}
