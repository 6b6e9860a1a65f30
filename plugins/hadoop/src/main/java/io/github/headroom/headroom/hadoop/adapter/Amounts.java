package io.github.headroom.headroom.hadoop.adapter;

import com.google.protobuf.Message;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceInformation;
import org.apache.hadoop.yarn.util.resource.ResourceUtils;
import org.apache.hadoop.yarn.util.resource.Resources;

/** Converts between the protocol's resources and Hadoop's. */
public final class Amounts {
  private static final int MANDATORY_TYPES = 2;

  private Amounts() {}

  /** Returns how many resource types a message needs. Each slows all of Hadoop's arithmetic, so none is spare. */
  public static int typesIn(Message message) {
    if (message instanceof io.github.headroom.headroom.protocol.Resource amount) {
      return Math.max(width(amount), MANDATORY_TYPES);
    }
    return message.getAllFields().values().stream()
        .flatMap(field -> field instanceof List<?> repeated ? repeated.stream() : Stream.of(field))
        .mapToInt(value -> value instanceof Message inner ? typesIn(inner) : 0)
        .reduce(MANDATORY_TYPES, Math::max);
  }

  /** Does what resource-types.xml does. That holds for the whole JVM, and spoils every Resource made before. */
  static void declareTypes(int count) {
    Map<String, ResourceInformation> types = new LinkedHashMap<>();
    types.put(ResourceInformation.MEMORY_URI, ResourceInformation.MEMORY_MB);
    types.put(ResourceInformation.VCORES_URI, ResourceInformation.VCORES);
    for (int number = MANDATORY_TYPES + 1; number <= count; number++) {
      types.put("resource" + number, ResourceInformation.newInstance("resource" + number));
    }
    ResourceUtils.initializeResourcesFromResourceInformationMap(types);
    Resources.none().getResources(); // makes the shared zero adopt the types
  }

  private static int width(io.github.headroom.headroom.protocol.Resource amount) {
    int width = amount.getAmountsCount();
    while (width > 0 && amount.getAmounts(width - 1) == 0) {
      width--;
    }
    return width;
  }

  public static Resource read(io.github.headroom.headroom.protocol.Resource amount) {
    Resource resource = Resource.newInstance(0, 0);
    for (int i = 0; i < width(amount); i++) {
      resource.setResourceValue(i, amount.getAmounts(i));
    }
    return resource;
  }

  public static io.github.headroom.headroom.protocol.Resource write(Resource resource) {
    var amount = io.github.headroom.headroom.protocol.Resource.newBuilder();
    for (ResourceInformation component : resource.getResources()) {
      amount.addAmounts(component.getValue());
    }
    return amount.build();
  }
}
