package io.github.headroom.headroom.hadoop.lockstep;

import java.util.List;
import java.util.Map;

/** What headroom yarn asks for, as JSON on stdin. Its other half is in harness/yarn_plan.go. */
public final class Plan {
  public List<Variant> variants;
  /** The user's scheduler keys, or none if each cell has generated ones. */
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
    /** This takes the place of the jars on Hadoop 3.3, unless it is null. */
    public String jarFor33;
    /** The folder of its own build of Hadoop, or null. */
    public String hadoop;
    /** Its own keys, each as KEY=VALUE. */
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
