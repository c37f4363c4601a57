package io.lancebeam.core.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TokenTest {
  private static List<String> texts(String sql) {
    return Token.split(sql).stream().map(Token::text).toList();
  }

  @Test
  void theLongestSymbolIsTaken() {
    String symbols =
        "<=> !~* <= >= <> != == << >> || :: @> <@ ~* !~ + - * / % & | ^ = < > ~ ( ) [ ] { } , . : ";
    assertThat(String.join(" ", texts(symbols))).isEqualTo(symbols);
  }

  @Test
  void numbersEndWhereTheirDigitsDo() {
    assertThat(texts("1.e-3+.5e\u2003a$#1.2.3"))
        .containsExactly("1.e-3", "+", ".5", "e", "a$#1", ".2", ".3", "");
  }

  @Test
  void quotesAndEscapesAreRemoved() {
    assertThat(texts("'a''\\' E'\\n''\\'\\\\$' e\"b\"\"\" `c`` d`"))
        .containsExactly("a'\\", "\n''\\$", "e", "b\"", "c` d", "");
  }

  @Test
  void longTextNeedsNoDeepStack() {
    assertThat(texts("'" + "a''".repeat(200_000) + "'")).containsExactly("a'".repeat(200_000), "");
  }

  @Test
  void wordMayStartWithALetterThatCannotContinueOne() {
    assertThat(texts("Ⓐ > 1")).containsExactly("Ⓐ", ">", "1", "");
  }

  @ParameterizedTest
  @ValueSource(strings = {"'a", "'a''", "e'a\\'", "\"a", "`a"})
  void anOpenQuoteIsRefused(String sql) {
    assertThatThrownBy(() -> Token.split(sql)).hasMessageContaining("a quote is open");
  }
}
