package io.lancebeam.files.text;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.lancebeam.core.storage.Storage;
import io.lancebeam.files.SourceFiles;
import java.io.IOException;
import java.io.StringWriter;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Bytes become the text that was saved, whatever its encoding and length. */
class TextInputTest {
  private static final List<String> HEADERS =
      List.of("id,name", "a;b", "name", "année;société", "商品,名前", "Идентификатор_товара,Имя");
  private static final List<String> WORDS =
      List.of(
          "José",
          "Müller",
          "crème brûlée",
          "5 €",
          "Ångström",
          "São Paulo",
          "Straße",
          "œuf",
          "“ok”",
          "Ærø",
          "Привет",
          "東京",
          "Ελλάδα",
          "😀");

  @TempDir Path folder;

  private String read(byte[] bytes) throws IOException {
    return read(bytes, Map.of());
  }

  private String read(byte[] bytes, Map<String, String> options) throws IOException {
    SourceFiles files =
        SourceFiles.find(Files.write(folder.resolve("a"), bytes).toString(), Storage.AMBIENT);
    try (TextInput input =
        new TextInput(new TextFile(files.pinned().get(0), new TextOptions(options)))) {
      StringWriter text = new StringWriter();
      input.transferTo(text);
      return text.toString();
    }
  }

  /** A few rows or many, with words beyond ASCII in each, in some, or only in the last. */
  private static String sample(Charset charset, Random random) {
    List<String> headers = HEADERS.stream().filter(charset.newEncoder()::canEncode).toList();
    List<String> words = WORDS.stream().filter(charset.newEncoder()::canEncode).toList();
    StringBuilder text = new StringBuilder(headers.get(random.nextInt(headers.size())) + "\n");
    int every = List.of(1, 10, Integer.MAX_VALUE).get(random.nextInt(3));
    for (int row = List.of(0, 2, 30, 6000).get(random.nextInt(4)); row >= 0; row--) {
      String value = row % every == 0 ? words.get(random.nextInt(words.size())) : "item " + row;
      text.append(row).append(',').append(value).append('\n');
    }
    return text.toString();
  }

  @ParameterizedTest
  @ValueSource(strings = {"UTF-8", "windows-1252", "UTF-16LE", "UTF-16BE"})
  void readsTextInTheStatedEncoding(Charset charset) throws IOException {
    Random random = new Random(1);
    for (int i = 0; i < 50; i++) {
      String text = sample(charset, random);
      assertThat(read(text.getBytes(charset), Map.of("encoding", charset.name()))).isEqualTo(text);
    }
  }

  @ParameterizedTest
  @CsvSource({"windows-1250, Łódź", "Shift_JIS, 東京", "windows-1252, Müller", "ISO-8859-7, ά"})
  void guessesNoEncoding(Charset charset, String word) {
    byte[] bytes = ("city\n" + "Rome\n".repeat(9_998) + word + "\n").getBytes(charset);
    assertThatThrownBy(() -> read(bytes))
        .hasMessageContainingAll("line 10000", "not UTF-8", "encoding=windows-1252");
  }

  @Test
  void theLastSurrogateIsTextInAPair() throws IOException {
    String text = "a" + "\uD83C\uDFFF".repeat(10_000);
    assertThat(read(text.getBytes(UTF_8))).isEqualTo(text);
  }

  @ParameterizedTest
  @ValueSource(strings = {"UTF-8", "UTF-16LE", "UTF-16BE", "UTF-32LE", "UTF-32BE"})
  void followsAByteOrderMark(Charset charset) throws IOException {
    for (String text : List.of("", "a", "東京", "Ā,b\n")) {
      assertThat(read(("\ufeff" + text).getBytes(charset))).isEqualTo(text);
    }
  }

  @Test
  void ignoresPaddingAfterGzipData() throws IOException {
    assertThat(read(Arrays.copyOf(TextFixture.gzip("a\né\n"), 512))).isEqualTo("a\né\n");
  }
}
