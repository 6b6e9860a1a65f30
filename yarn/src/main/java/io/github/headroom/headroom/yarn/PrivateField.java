package io.github.headroom.headroom.yarn;

import java.lang.reflect.Field;

/**
 * A PrivateField reads and writes a private field by reflection. O is the class that has the field, and V is its type.
 */
final class PrivateField<O, V> {
  private final Field field;
  private final Class<V> type;

  /** Throws an UnsupportedOperationException if a patch has removed the field. */
  PrivateField(Class<? extends O> owner, String name, Class<V> type) {
    try {
      field = owner.getDeclaredField(name);
    } catch (NoSuchFieldException e) {
      throw new UnsupportedOperationException(owner.getName() + " has no field " + name, e);
    }
    field.setAccessible(true);
    this.type = type;
  }

  V of(O owner) {
    try {
      return type.cast(field.get(owner));
    } catch (IllegalAccessException e) {
      throw new IllegalStateException(e);
    }
  }

  void set(O owner, V value) {
    try {
      field.set(owner, value);
    } catch (IllegalAccessException e) {
      throw new IllegalStateException(e);
    }
  }
}
