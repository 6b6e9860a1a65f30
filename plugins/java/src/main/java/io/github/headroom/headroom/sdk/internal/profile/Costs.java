package io.github.headroom.headroom.sdk.internal.profile;

import com.google.protobuf.ByteString;
import java.time.Duration;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * This class sums one kind of cost by stack, and encodes it in pprof's format. The columns have the names that Go gives
 * them.
 */
final class Costs {
  private static final class Total {
    long events;
    long cost;
  }

  private final String counted;
  private final String quantity;
  private final String unit;
  private final Map<List<Frame>, Total> byStack = new IdentityHashMap<>();

  // Each of these maps numbers its keys in the order of their arrival.
  private final Map<String, Integer> strings = new LinkedHashMap<>(Map.of("", 0));
  private final Map<String, Integer> functions = new HashMap<>();
  private final Map<Frame, Integer> locations = new HashMap<>();
  private final Pprof.Profile.Builder profile = Pprof.Profile.newBuilder();

  Costs(String counted, String quantity, String unit) {
    this.counted = counted;
    this.quantity = quantity;
    this.unit = unit;
  }

  /**
   * Adds an event. Events with the same stack should pass the same list object, or each becomes a sample of its own.
   */
  void add(List<Frame> stack, long cost) {
    Total total = byStack.computeIfAbsent(stack, first -> new Total());
    total.events++;
    total.cost += cost;
  }

  /** Encodes the profile. Nothing may be added afterwards. */
  ByteString encode(Duration window) {
    profile.addColumns(column(counted, "count")).addColumns(column(quantity, unit));
    profile.setPeriodUnit(column(quantity, unit)).setDurationNanos(window.toNanos());
    byStack.forEach((stack, total) -> {
      Pprof.Sample.Builder sample = Pprof.Sample.newBuilder().addValues(total.events).addValues(total.cost);
      stack.forEach(frame -> sample.addLocations(locations.computeIfAbsent(frame, this::addLocation)));
      profile.addSamples(sample);
    });
    return profile.addAllStrings(strings.keySet()).build().toByteString();
  }

  private Pprof.Unit column(String name, String itsUnit) {
    return Pprof.Unit.newBuilder().setQuantity(text(name)).setUnit(text(itsUnit)).build();
  }

  private int text(String text) {
    return strings.computeIfAbsent(text, first -> strings.size());
  }

  private int addLocation(Frame frame) {
    int id = profile.getLocationsCount() + 1;
    int function = functions.computeIfAbsent(frame.function(), name -> addFunction(frame));
    profile.addLocationsBuilder().setId(id).addLinesBuilder().setFunction(function).setNumber(frame.line());
    return id;
  }

  private int addFunction(Frame frame) {
    int id = profile.getFunctionsCount() + 1;
    profile.addFunctionsBuilder().setId(id).setName(text(frame.function())).setFile(text(frame.file()));
    return id;
  }
}
