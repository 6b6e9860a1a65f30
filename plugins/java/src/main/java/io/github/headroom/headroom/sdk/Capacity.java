package io.github.headroom.headroom.sdk;

/** A Capacity is what a set of nodes offers, both plain and inflated by each node's over-commit factor. */
public record Capacity(Resource plain, Resource inflated) {
  public static final Capacity NONE = new Capacity(Resource.ZERO, Resource.ZERO);

  public Capacity plus(Capacity other) {
    return new Capacity(plain.plus(other.plain), inflated.plus(other.inflated));
  }
}
