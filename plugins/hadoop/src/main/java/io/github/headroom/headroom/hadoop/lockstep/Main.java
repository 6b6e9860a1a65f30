package io.github.headroom.headroom.hadoop.lockstep;

import com.google.gson.FieldNamingPolicy;
import com.google.gson.Gson;
import com.google.gson.GsonBuilder;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.commons.lang3.exception.ExceptionUtils;

/** Runs the plan that headroom yarn writes to stdin, and prints each reply as one line of JSON. */
public final class Main {
  private static final Gson JSON =
      new GsonBuilder().setFieldNamingPolicy(FieldNamingPolicy.LOWER_CASE_WITH_UNDERSCORES).create();
  private static final PrintStream REPLIES = new PrintStream(System.out, true, StandardCharsets.UTF_8);

  private Main() {}

  public static void main(String[] arguments) {
    System.setOut(System.err); // A variant may print, and must not disturb the replies.
    ProcessHandle.current().parent().ifPresent(harness -> harness.onExit().thenRun(() -> Runtime.getRuntime().halt(1)));
    // The process must be ended after a failure, because Hadoop's threads would keep it alive.
    Thread.setDefaultUncaughtExceptionHandler((thread, failure) -> {
      failure.printStackTrace();
      reply("failure", ExceptionUtils.getRootCause(failure).toString());
      System.exit(1);
    });
    try {
      run(JSON.fromJson(new InputStreamReader(System.in, StandardCharsets.UTF_8), Plan.class));
    } catch (Refusal refusal) {
      reply("refusal", refusal.getMessage());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    System.exit(0);
  }

  private static void run(Plan plan) throws IOException, Refusal {
    List<Entrant> entrants = Entrant.allOf(plan.variants);
    List<Lockstep> rehearsals = new ArrayList<>();
    for (Plan.Cell cell : plan.rehearsals) {
      rehearsals.add(new Lockstep(plan, entrants, cell));
    }
    if (plan.variants.stream().anyMatch(variant -> !variant.set.isEmpty())) {
      rehearsals.forEach(Lockstep::rehearse); // Some keys are first read when a container is allocated.
      for (Entrant entrant : entrants) {
        entrant.requireKeysHeeded();
      }
    }
    reply("runtime", builds(entrants) + " on Java " + Runtime.version());
    Compiling.settle(plan.warmUpNanos, () -> rehearsals.forEach(Lockstep::rehearse));
    rehearsals.forEach(Lockstep::close);
    rehearsals.clear();
    for (Plan.Cell cell : plan.cells) {
      reply("begins", true);
      try (Lockstep lockstep = new Lockstep(plan, entrants, cell)) {
        reply("cell", lockstep.measure());
      }
    }
  }

  private static String builds(List<Entrant> entrants) {
    if (entrants.stream().map(Entrant::build).distinct().count() == 1) {
      return entrants.get(0).build();
    }
    return entrants.stream()
        .map(entrant -> entrant.build() + " for " + entrant.name())
        .collect(Collectors.joining(" and ", "", ","));
  }

  private static <T> void reply(String kind, T content) {
    REPLIES.println(JSON.toJson(Map.of(kind, content)));
  }
}
