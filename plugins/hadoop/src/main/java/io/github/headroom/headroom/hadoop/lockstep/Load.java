package io.github.headroom.headroom.hadoop.lockstep;

import com.google.gson.annotations.SerializedName;

/** A Load says what the users hold, and what they ask for. */
public enum Load {
  /** Half of each guarantee is used, and a master asks only to replace what has finished. */
  @SerializedName("room")
  ROOM,
  /** Half of each guarantee is used, every user is at its limit, and demand is endless. */
  @SerializedName("limit")
  LIMIT,
  /** Each guarantee is used, and demand is endless. */
  @SerializedName("full")
  FULL;

  public boolean isEndless() {
    return this != ROOM;
  }

  /**
   * Returns how many containers each user of a queue starts with, which is what it would hold once the load came to
   * rest.
   */
  public int[] holdings(int guarantee, int users, boolean fair) {
    int[] holdings = new int[users];
    int left = guarantee;
    for (int user = 0; user < users; user++) {
      int share;
      if (this != FULL) {
        share = halfShare(guarantee, users);
      } else if (fair) {
        share = left / (users - user);
      } else {
        // The first users each take one container beyond their limit, so the last get none.
        share = (guarantee + users - 1) / users + 1;
      }
      holdings[user] = Math.min(share, left);
      left -= holdings[user];
    }
    return holdings;
  }

  /**
   * Returns the user-limit-factor that stops a user at its holding. A user at its limit still gets one more container,
   * so the limit must be one below the holding. For a holding of 10, the factor gives a cap of 8.5 containers, which
   * Hadoop rounds up to a limit of 9.
   */
  public static double cappingFactor(int guarantee, int users) {
    return (halfShare(guarantee, users) - 1.5) / Math.max(guarantee, 1);
  }

  private static int halfShare(int guarantee, int users) {
    return Math.max(2, guarantee / 2 / users);
  }
}
