// For each path on stdin, print each function's path, the line of its name and its last line, as Kotlin's compiler
// finds them. It needs kotlin-compiler.jar on the class path.

import java.io.*;
import java.nio.file.*;
import com.intellij.openapi.util.Disposer;
import com.intellij.psi.util.PsiTreeUtil;
import org.jetbrains.kotlin.cli.jvm.compiler.*;
import org.jetbrains.kotlin.config.CompilerConfiguration;
import org.jetbrains.kotlin.psi.*;

class Functions {
    public static void main(String[] arguments) throws IOException {
        var environment = KotlinCoreEnvironment.createForProduction(
                Disposer.newDisposable(), new CompilerConfiguration(), EnvironmentConfigFiles.JVM_CONFIG_FILES);
        var factory = new KtPsiFactory(environment.getProject(), false);
        for (var path : new BufferedReader(new InputStreamReader(System.in)).lines().toList()) {
            var text = Files.readString(Path.of(path)).replace("\r\n", "\n");
            var file = factory.createFile(Path.of(path).getFileName().toString(), text);
            for (var function : PsiTreeUtil.findChildrenOfType(file, KtNamedFunction.class)) {
                if (function.hasBody() && function.getNameIdentifier() != null) {
                    long first = line(text, function.getNameIdentifier().getTextOffset());
                    long last = line(text, function.getBodyExpression().getTextRange().getEndOffset() - 1);
                    System.out.println(path + "\t" + first + "\t" + last);
                }
            }
        }
        System.exit(0);
    }

    static long line(String text, int offset) {
        return 1 + text.substring(0, offset).chars().filter(character -> character == '\n').count();
    }
}
