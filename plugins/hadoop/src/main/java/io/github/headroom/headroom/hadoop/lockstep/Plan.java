package io.github.headroom.headroom.hadoop.lockstep;

import java.util.List;
import java.util.Map;

/**
 * A Plan is what headroom yarn asks for, and arrives as JSON on stdin. harness/yarn_plan.go has the matching Go type.
 */
public final class Plan {
  public List<Variant> variants;
  /** These are the user's scheduler keys. There are none if each cell has generated ones. */
  public Map<String, String> settings = Map.of();
  public List<Cell> cells;
  /** These small cells run first, so that the JIT compiler does most of its work on them. */
  public List<Cell> rehearsals;
  public int trials;
  public long sliceNanos;
  public long warmUpNanos;
  public boolean async;
  public boolean profile;

  public static final class Variant {
    public String name;
    public String scheduler;
    /** The scheduler's class must come from one of these jars. Stock has none. */
    public List<String> jars = List.of();
    /** This takes the place of the jars on Hadoop 3.3, unless it is null. */
    public String jarFor33;
    /** This is the folder of the variant's own build of Hadoop, or null. */
    public String hadoop;
    /** These are the variant's own keys, each written as KEY=VALUE. */
    public List<String> set = List.of();
  }

  public static final class Cell {
    public Load load;
    public String ordering;
    public int nodes;
    public List<Submitter> users;
    /** Each user has this many applications. */
    public int apps;
    /** These are the keys of the queues, unless the plan has the user's. */
    public Map<String, String> generated = Map.of();
    /** This counts the generated leaves, idle or not. */
    public int leaves;
  }

  public static final class Submitter {
    public String name;
    public String queue;
  }
}
