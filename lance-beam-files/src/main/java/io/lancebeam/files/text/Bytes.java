package io.lancebeam.files.text;

import io.lancebeam.core.Errors;
import io.lancebeam.core.types.Kind;
import io.lancebeam.core.types.Type;
import java.util.Base64;
import java.util.HexFormat;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The formats of bytes. Hex digits and UUIDs are valid Base64 too, so they are looked for first.
 */
final class Bytes {
  /** How a column writes bytes where a value alone does not show it. */
  enum Form {
    HEX,
    BASE64,
    /** Base64, except that a long run of hex digits is taken as a sign of hex. */
    LIKELY_BASE64,
    UNKNOWN
  }

  private static final int UUID_BYTES = 16;
  private static final int LONGEST_UUID = 45;
  private static final Pattern UUID =
      Pattern.compile(
          "(?i)(?:urn:uuid:|\\{(?=.*}$)|(?!.*}))(\\p{XDigit}{8}(?:-\\p{XDigit}{4}){3}-\\p{XDigit}{12})}?");

  /**
   * Words are valid Base64 too, but real Base64 seldom lacks both digits and mixed letter case. No
   * word has AAA or AQ without a U, which is how Base64 writes the bytes 0 and 1.
   */
  private static final Pattern WORD =
      Pattern.compile("(?!.*AAA|.*AQ[^U]|.*=)(\\p{Alpha}[a-z_/-]*+|[A-Z_/-]++)");

  /** Base64 of this length almost never consists of hex digits alone. */
  private static final int TELLING_DIGITS = 16;

  private Bytes() {}

  /** What a column's form is once it has this value too. */
  static Form formWith(Form before, String text) {
    if (before == Form.LIKELY_BASE64
        || PythonValues.isNull(text)
        || isHex(text, 0)
        || PythonReader.looksLikeScalar(text)
        || text.startsWith("\\x")) {
      return before;
    }
    return hasZeroX(text) ? Form.HEX : Form.LIKELY_BASE64;
  }

  /**
   * The bytes of a stripped text.
   *
   * @throws IllegalArgumentException if it is in no known format
   */
  static byte[] parse(String text, String column, Type type, Form form) {
    int length = type.kind() == Kind.FIXED_BINARY ? type.size() : -1;
    if (text.startsWith("\\x")) {
      return hex(text, 2);
    }
    Matcher uuid = UUID.matcher(text);
    if (text.length() <= LONGEST_UUID && text.indexOf('-') > 0 && uuid.matches()) {
      if (length != UUID_BYTES) {
        throw Errors.invalid(
            "Column %s has the type %s, but %s is a UUID. Use the type binary(16) for its bytes, or string for its text.",
            Errors.quote(column), type, Errors.quote(text));
      }
      return hex(uuid.group(1).replace("-", ""), 0);
    }
    int start = hasZeroX(text) ? 2 : 0;
    int digits = text.length() - start;
    if (form == Form.BASE64) {
      return base64(text);
    } else if (!isHex(text, start) && form != Form.HEX) {
      byte[] bytes = base64(text);
      Errors.require(
          !WORD.matcher(text).matches(),
          "Column %s holds %s, which may be a word and not bytes. If it is Base64, set the source option bytes=base64. If it stands for NULL, set nullText.",
          Errors.quote(column),
          Errors.quote(text));
      return bytes;
    } else if (form == Form.HEX) {
      return hex(text, start);
    } else if (length > 0) {
      // Only for one byte is Base64 as long as hex.
      return digits == 2 * length && text.length() > 2 ? hex(text, start) : base64(text);
    } else if (start > 0 && digits >= TELLING_DIGITS) {
      return hex(text, start);
    }
    boolean doubtful = digits > 0 && (form == Form.UNKNOWN || digits >= 2 * TELLING_DIGITS);
    // Base64 writes zeros as AAAA.
    if (doubtful && (start > 0 || !text.contains("AAAA"))) {
      throw Errors.invalid(
          "Column %s holds %s, which is ambiguous: it may be hex or Base64. Write \\x before hex digits, or for a file set the source option bytes=hex or bytes=base64.",
          Errors.quote(column), Errors.quote(text));
    }
    return base64(text);
  }

  private static boolean hasZeroX(String text) {
    return text.startsWith("0x") && isHex(text, 2);
  }

  private static boolean isHex(String text, int start) {
    int end = start;
    while (end < text.length() && HexFormat.isHexDigit(text.charAt(end))) {
      end++;
    }
    return end == text.length() && end % 2 == 0;
  }

  private static byte[] hex(String text, int start) {
    return HexFormat.of().parseHex(text, start, text.length());
  }

  private static byte[] base64(String text) {
    boolean urlSafe = text.indexOf('-') >= 0 || text.indexOf('_') >= 0;
    return (urlSafe ? Base64.getUrlDecoder() : Base64.getDecoder())
        .decode(text.replace("\r", "").replace("\n", ""));
  }
}
