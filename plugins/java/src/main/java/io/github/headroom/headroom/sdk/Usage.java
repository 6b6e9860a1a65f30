package io.github.headroom.headroom.sdk;

/** A Usage is what the users of a queue hold in one partition. It is immutable. */
public final class Usage {
  public static final Usage NONE = new Usage(Resource.ZERO, Resource.ZERO, Sum.ZERO);

  final Resource all;
  final Resource active;
  final Sum shares;

  private Usage(Resource all, Resource active, Sum shares) {
    this.all = all;
    this.active = active;
    this.shares = shares;
  }

  /** Counts all that one user holds. To change a user, take it out with {@link #minus} and count it again. */
  public Usage plus(Rule rule, Resource used, boolean isActive) {
    return new Usage(all.plus(used), isActive ? active.plus(used) : active, shares.plus(rule.share(used)));
  }

  /** Undoes a {@link #plus} with the same arguments. */
  public Usage minus(Rule rule, Resource used, boolean isActive) {
    return new Usage(all.minus(used), isActive ? active.minus(used) : active, shares.plus(-rule.share(used)));
  }

  /** Returns what all users hold together. */
  public Resource total() {
    return all;
  }
}
