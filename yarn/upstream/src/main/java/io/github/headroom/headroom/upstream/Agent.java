package io.github.headroom.headroom.upstream;

import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.security.ProtectionDomain;
import java.util.concurrent.atomic.AtomicLong;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;

/**
 * Rewrites Hadoop's tests as they are loaded, so that they make and extend the jar's scheduler wherever they would
 * Hadoop's. With the option "stock" it leaves them their own. When the JVM ends, it prints how many walks the jar made.
 */
public final class Agent implements ClassFileTransformer {
  private static final String MANAGER = "org/apache/hadoop/yarn/server/resourcemanager/";
  private static final String STOCK = MANAGER + "scheduler/capacity/CapacityScheduler";
  private static final String JAR = "io/github/headroom/headroom/yarn/";
  private static final String STREAM = "java/util/stream/Stream";
  private static final String SELF = Type.getInternalName(Agent.class);
  private static final AtomicLong WALKS = new AtomicLong();

  private static String scheduler;

  private Agent() {}

  public static void premain(String option, Instrumentation instrumentation) {
    scheduler = option.equals("stock") ? STOCK : JAR + "HeadroomScheduler";
    instrumentation.addTransformer(new Agent());
    Runtime.getRuntime().addShutdownHook(new Thread(() -> System.out.println("walks of the jar: " + WALKS)));
  }

  /** A ResourceManager calls this in place of Class.forName. */
  public static Class<?> schedulerNamed(String name) throws ClassNotFoundException {
    return Class.forName(swap(name.replace('.', '/')).replace('/', '.'));
  }

  public static void countWalk() {
    WALKS.incrementAndGet();
  }

  private static String swap(String type) {
    return STOCK.equals(type) ? scheduler : type;
  }

  @Override
  public byte[] transform(ClassLoader loader, String name, Class<?> redefined, ProtectionDomain domain, byte[] code) {
    if (name == null || redefined != null || !name.startsWith(MANAGER) && !name.equals(JAR + "Walk")) {
      return null;
    }
    boolean isTest = String.valueOf(domain.getCodeSource()).contains("-tests.jar");
    ClassWriter rewritten = new ClassWriter(ClassWriter.COMPUTE_MAXS);
    new ClassReader(code).accept(isTest ? new OfATest(rewritten, name) : new OfTheProduct(rewritten, name), 0);
    return rewritten.toByteArray();
  }

  private static final class OfATest extends ClassVisitor {
    private final boolean listsSchedulers;

    OfATest(ClassVisitor next, String className) {
      super(Opcodes.ASM9, next);
      listsSchedulers = className.equals(MANAGER + "ParameterizedSchedulerTestBase");
    }

    @Override
    public void visit(int version, int access, String name, String signature, String parent, String[] interfaces) {
      super.visit(version, access, name, signature, swap(parent), interfaces);
    }

    @Override
    public MethodVisitor visitMethod(int access, String name, String type, String signature, String[] exceptions) {
      return new MethodVisitor(api, super.visitMethod(access, name, type, signature, exceptions)) {
        @Override
        public void visitTypeInsn(int opcode, String operand) {
          super.visitTypeInsn(opcode, opcode == Opcodes.NEW ? swap(operand) : operand);
        }

        @Override
        public void visitMethodInsn(int opcode, String owner, String method, String descriptor, boolean ofInterface) {
          boolean isDirect = opcode == Opcodes.INVOKESPECIAL; // It calls a constructor, or calls through super.
          super.visitMethodInsn(opcode, isDirect ? swap(owner) : owner, method, descriptor, ofInterface);
          if (listsSchedulers && name.equals("getParameters") && method.equals("stream")) {
            // Some tests run once for each scheduler. The Capacity Scheduler is the first, and the jar touches no other.
            super.visitInsn(Opcodes.LCONST_1);
            super.visitMethodInsn(Opcodes.INVOKEINTERFACE, STREAM, "limit", "(J)L" + STREAM + ";", true);
          }
        }
      };
    }
  }

  private static final class OfTheProduct extends ClassVisitor {
    private final String className;

    OfTheProduct(ClassVisitor next, String className) {
      super(Opcodes.ASM9, next);
      this.className = className;
    }

    @Override
    public MethodVisitor visitMethod(int access, String name, String type, String signature, String[] exceptions) {
      String place = className + "." + name;
      if (place.equals(MANAGER + "security/ProxyCAManager.serviceStart")) {
        return null; // Making the web proxy's keys would take most of each test's time.
      }
      return new MethodVisitor(api, super.visitMethod(access, name, type, signature, exceptions)) {
        @Override
        public void visitCode() {
          super.visitCode();
          if (place.equals(JAR + "Walk.<init>")) {
            super.visitMethodInsn(Opcodes.INVOKESTATIC, SELF, "countWalk", "()V", false);
          }
        }

        @Override
        public void visitMethodInsn(int opcode, String owner, String method, String descriptor, boolean ofInterface) {
          if (place.equals(MANAGER + "ResourceManager.createScheduler") && method.equals("forName")) {
            super.visitMethodInsn(opcode, SELF, "schedulerNamed", descriptor, false);
          } else {
            super.visitMethodInsn(opcode, owner, method, descriptor, ofInterface);
          }
        }
      };
    }
  }
}
