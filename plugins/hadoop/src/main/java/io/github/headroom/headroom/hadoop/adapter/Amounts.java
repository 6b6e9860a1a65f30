package io.github.headroom.headroom.hadoop.adapter;

import io.github.headroom.headroom.sdk.Resource;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.hadoop.yarn.api.records.ResourceInformation;
import org.apache.hadoop.yarn.util.resource.ResourceUtils;
import org.apache.hadoop.yarn.util.resource.Resources;

/** Converts between the SDK's resources and Hadoop's. */
final class Amounts {
  private static final int MANDATORY_TYPES = 2;

  /** This map changes only while no call runs, so it needs no lock. */
  private final Map<Resource, org.apache.hadoop.yarn.api.records.Resource> prepared = new HashMap<>();

  void prepare(Resource amount) {
    prepared.computeIfAbsent(amount, Amounts::toHadoop);
  }

  void forget() {
    prepared.clear();
  }

  /** Returns an object that is shared, and must not be changed. */
  org.apache.hadoop.yarn.api.records.Resource get(Resource amount) {
    var converted = prepared.get(amount);
    return converted != null ? converted : toHadoop(amount);
  }

  /**
   * Declares this many resource types, as resource-types.xml would. The declaration holds for the whole JVM, and
   * invalidates every Resource made before it. Each type slows all of Hadoop's arithmetic, so no spare ones are
   * declared.
   */
  static void declareTypes(int count) {
    Map<String, ResourceInformation> types = new LinkedHashMap<>();
    types.put(ResourceInformation.MEMORY_URI, ResourceInformation.MEMORY_MB);
    types.put(ResourceInformation.VCORES_URI, ResourceInformation.VCORES);
    for (int number = MANDATORY_TYPES + 1; number <= count; number++) {
      types.put("resource" + number, ResourceInformation.newInstance("resource" + number));
    }
    ResourceUtils.initializeResourcesFromResourceInformationMap(types);
    Resources.none().getResources(); // This makes Hadoop's shared zero adopt the new types.
  }

  static org.apache.hadoop.yarn.api.records.Resource toHadoop(Resource amount) {
    var converted = org.apache.hadoop.yarn.api.records.Resource.newInstance(0, 0);
    for (int i = 0; i < Resource.DIMENSIONS; i++) {
      if (amount.at(i) != 0) {
        converted.setResourceValue(i, amount.at(i));
      }
    }
    return converted;
  }

  static Resource fromHadoop(org.apache.hadoop.yarn.api.records.Resource amount) {
    ResourceInformation[] types = amount.getResources();
    return new Resource(
        types[0].getValue(),
        types[1].getValue(),
        types.length > 2 ? types[2].getValue() : 0,
        types.length > 3 ? types[3].getValue() : 0);
  }
}
