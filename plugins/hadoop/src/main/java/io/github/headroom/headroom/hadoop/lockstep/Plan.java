package io.github.headroom.headroom.hadoop.lockstep;

import java.util.List;
import java.util.Map;

/** What headroom yarn asks for, as JSON on stdin. Its other half is in harness/yarn_plan.go. */
public final class Plan {
  public List<Variant> variants;
  /** The user's scheduler keys, or none for one queue whose limits suit each load. */
  public Map<String, String> settings = Map.of();
  public List<Cell> cells;
  /** Small cells, on which the compiler does most of its work. */
  public List<Cell> rehearsals;
  public int trials;
  public long sliceNanos;
  public long warmUpNanos;
  public boolean async;
  public boolean profile;

  public static final class Variant {
    public String name;
    public String scheduler;
    /** The jars, one of which must be where the class comes from. Stock has none. */
    public List<String> jars = List.of();
    /** The folder of its own build of Hadoop, or null. */
    public String hadoop;
    /** Its own keys, each as KEY=VALUE. */
    public List<String> set = List.of();
  }

  public static final class Cell {
    public Load load;
    public String ordering;
    public int nodes;
    /** Each has one application. */
    public List<Submitter> users;
  }

  public static final class Submitter {
    public String name;
    public String queue;
  }
}
