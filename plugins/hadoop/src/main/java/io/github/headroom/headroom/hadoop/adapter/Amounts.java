package io.github.headroom.headroom.hadoop.adapter;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceInformation;
import org.apache.hadoop.yarn.util.resource.ResourceUtils;
import org.apache.hadoop.yarn.util.resource.Resources;

/** Converts between the protocol's resources and Hadoop's. */
public final class Amounts {
  private static final int MANDATORY_TYPES = 2;

  private Amounts() {}

  /**
   * Declares the resource types, as resource-types.xml does. That holds for the whole JVM and spoils every Resource
   * made before. Each type slows all of Hadoop's arithmetic, so none is declared that the amounts do not use.
   */
  static void declareTypesOf(List<io.github.headroom.headroom.protocol.Resource> amounts) {
    Map<String, ResourceInformation> types = new LinkedHashMap<>();
    types.put(ResourceInformation.MEMORY_URI, ResourceInformation.MEMORY_MB);
    types.put(ResourceInformation.VCORES_URI, ResourceInformation.VCORES);
    for (int i = MANDATORY_TYPES, n = amounts.stream().mapToInt(Amounts::width).max().orElse(0); i < n; i++) {
      types.put("resource" + (i + 1), ResourceInformation.newInstance("resource" + (i + 1)));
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
    if (width(amount) > resource.getResources().length) {
      throw new IllegalArgumentException("the amount " + amount.getAmountsList()
          + " has a resource type that the setup does not use, and Hadoop fixes its types when it starts");
    }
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
