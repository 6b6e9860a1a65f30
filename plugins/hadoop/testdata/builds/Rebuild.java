import java.io.FileOutputStream;
import java.io.IOException;
import java.util.List;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import java.util.zip.ZipOutputStream;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.FieldVisitor;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.commons.ClassRemapper;
import org.objectweb.asm.commons.Remapper;

/**
 * Copies a ResourceManager's jar as a branch would build it. UsersManager and UserInfo move to another package, and
 * the key planted.generous, which only this build reads, adds 100 to the user-limit-factor.
 */
public class Rebuild {
  private static final String CAPACITY = "org/apache/hadoop/yarn/server/resourcemanager/scheduler/capacity/";
  private static final String MANAGER = CAPACITY + "users/UsersManager";
  private static final String QUEUE = CAPACITY + "AbstractLeafQueue";
  private static final String CONTEXT = CAPACITY + "CapacitySchedulerQueueContext";
  private static final String KEYS = CAPACITY + "CapacitySchedulerConfiguration";
  private static final Remapper MOVE = new Remapper(Opcodes.ASM9) {
    @Override
    public String map(String name) {
      boolean moves = List.of(CAPACITY + "UsersManager", CAPACITY + "UserInfo").contains(name.split("[$.]")[0]);
      return moves ? name.replace(CAPACITY, CAPACITY + "users/") : name;
    }
  };

  public static void main(String[] paths) throws IOException {
    try (ZipFile from = new ZipFile(paths[0]); var to = new ZipOutputStream(new FileOutputStream(paths[1]))) {
      to.setLevel(0);
      for (ZipEntry entry : from.stream().toList()) {
        byte[] content = from.getInputStream(entry).readAllBytes();
        to.putNextEntry(new ZipEntry(MOVE.map(entry.getName())));
        to.write(entry.getName().endsWith(".class") ? rebuilt(content) : content);
      }
    }
  }

  private static byte[] rebuilt(byte[] original) {
    ClassReader reader = new ClassReader(original);
    boolean isManager = MOVE.map(reader.getClassName()).equals(MANAGER);
    ClassWriter writer = new ClassWriter(isManager ? ClassWriter.COMPUTE_MAXS : 0);
    boolean isNear = reader.getClassName().startsWith(CAPACITY);
    reader.accept(new ClassRemapper(isNear ? new Opener(writer, isManager) : writer, MOVE), 0);
    return writer.toByteArray();
  }

  /** Makes public what the classes reached in each other while they shared a package. */
  private static final class Opener extends ClassVisitor {
    private final boolean isManager;

    Opener(ClassVisitor next, boolean isManager) {
      super(Opcodes.ASM9, next);
      this.isManager = isManager;
    }

    private static int opened(int access) {
      return (access & Opcodes.ACC_PRIVATE) != 0 ? access : access & ~Opcodes.ACC_PROTECTED | Opcodes.ACC_PUBLIC;
    }

    @Override
    public FieldVisitor visitField(int access, String name, String type, String signature, Object value) {
      return super.visitField(opened(access), name, type, signature, value);
    }

    @Override
    public MethodVisitor visitMethod(int access, String name, String type, String signature, String[] thrown) {
      MethodVisitor method = super.visitMethod(opened(access), name, type, signature, thrown);
      return !isManager || !name.equals("setUserLimitFactor") ? method : new MethodVisitor(Opcodes.ASM9, method) {
        @Override
        public void visitCode() {
          super.visitCode();
          raiseFactor(method);
        }
      };
    }
  }

  /** Writes: factor += 100 * (the queue's configuration has planted.generous ? 1 : 0). */
  private static void raiseFactor(MethodVisitor code) {
    code.visitVarInsn(Opcodes.ALOAD, 0);
    code.visitFieldInsn(Opcodes.GETFIELD, MANAGER, "lQueue", "L" + QUEUE + ";");
    code.visitMethodInsn(Opcodes.INVOKEVIRTUAL, QUEUE, "getQueueContext", "()L" + CONTEXT + ";", false);
    code.visitMethodInsn(Opcodes.INVOKEVIRTUAL, CONTEXT, "getConfiguration", "()L" + KEYS + ";", false);
    code.visitLdcInsn("planted.generous");
    code.visitInsn(Opcodes.ICONST_0);
    code.visitMethodInsn(Opcodes.INVOKEVIRTUAL, KEYS, "getBoolean", "(Ljava/lang/String;Z)Z", false);
    code.visitInsn(Opcodes.I2F);
    code.visitLdcInsn(100f);
    code.visitInsn(Opcodes.FMUL);
    code.visitVarInsn(Opcodes.FLOAD, 1);
    code.visitInsn(Opcodes.FADD);
    code.visitVarInsn(Opcodes.FSTORE, 1);
  }
}
