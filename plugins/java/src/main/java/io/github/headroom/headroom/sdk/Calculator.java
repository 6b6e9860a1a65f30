package io.github.headroom.headroom.sdk;

import java.util.Arrays;

/** Says how resources are compared. */
public enum Calculator {
  /** Compares and computes memory only. */
  DEFAULT,
  /** Compares shares of a total, the largest first. */
  DOMINANT;

  /** Orders two amounts by their shares of a total, as a comparator does. */
  public int compare(Resource total, Resource a, Resource b) {
    if (this == DEFAULT) {
      return Long.compare(a.memoryMb(), b.memoryMb());
    }
    if (total.isZero()) {
      return Boolean.compare(b.fits(a), a.fits(b));
    }
    double[] x = ascendingShares(a, total);
    double[] y = ascendingShares(b, total);
    for (int i = Resource.DIMENSIONS - 1; i >= 0; i--) {
      if (x[i] != y[i]) {
        return Double.compare(x[i], y[i]);
      }
    }
    return 0;
  }

  /** Returns whichever amount compares greater, and the first on a tie. It never mixes their components. */
  Resource max(Resource total, Resource a, Resource b) {
    return compare(total, a, b) < 0 ? b : a;
  }

  /** Returns whichever amount compares less, and the first on a tie. It never mixes their components. */
  Resource min(Resource total, Resource a, Resource b) {
    return compare(total, a, b) > 0 ? b : a;
  }

  /** Drops the components that this calculator does not compute. */
  Resource counted(Resource amount) {
    return this == DEFAULT ? Resource.of(amount.memoryMb(), 0) : amount;
  }

  /** Returns an amount as Hadoop would. Its default calculator reports one vcore with any memory above zero. */
  Resource reported(Resource amount) {
    return this == DEFAULT ? Resource.of(amount.memoryMb(), Math.min(amount.memoryMb(), 1)) : amount;
  }

  /** A resource that the total lacks gives 0 for every amount, so it never decides. */
  private static double[] ascendingShares(Resource amount, Resource total) {
    double[] shares = new double[Resource.DIMENSIONS];
    for (int i = 0; i < shares.length; i++) {
      shares[i] = total.at(i) == 0 ? 0 : (double) amount.at(i) / total.at(i);
    }
    Arrays.sort(shares);
    return shares;
  }
}
