package io.lancebeam.files.text;

import io.lancebeam.core.Errors;
import io.lancebeam.core.InvalidInput;
import io.lancebeam.files.SourceFile;
import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/** One file of a source, with all that a worker needs to open it. */
record TextFile(SourceFile source, TextOptions options) implements Serializable {

  String position(long line) {
    return "line " + line + " of " + source.uri();
  }

  InvalidInput error(String template, @Nullable Object... arguments) {
    return Errors.at(source.uri(), Errors.invalid(template, arguments));
  }

  InvalidInput errorAt(long line, String template, @Nullable Object... arguments) {
    return Errors.at(position(line), Errors.invalid(template, arguments));
  }
}
