package io.lancebeam.maintain;

import io.lancebeam.core.Errors;
import io.lancebeam.core.index.CreateIndex;
import io.lancebeam.core.job.DeferredJob;
import io.lancebeam.core.job.JobInput;
import io.lancebeam.core.job.JobOptions;
import io.lancebeam.core.job.JobResult;
import io.lancebeam.core.lance.workaround.KnownFeatures;
import io.lancebeam.core.table.IndexDefinition;
import io.lancebeam.core.table.IndexKind;
import io.lancebeam.io.TableTransform;
import java.util.List;
import java.util.Locale;
import org.apache.beam.sdk.transforms.display.DisplayData;
import org.apache.beam.sdk.values.PInput;

/**
 * Builds an index on the workers, a segment for each group of fragments, and commits it once. It
 * replaces an index with the same name and column. If another writer changes the column meanwhile,
 * that is a conflict; rows that are appended meanwhile are not covered.
 *
 * <pre>{@code
 * p.apply(LanceMaintain.createIndex(items, "vec", IndexType.IVF_PQ).withMetric(Metric.COSINE));
 * }</pre>
 */
public final class BuildIndex extends TableTransform<PInput, BuildIndex> {
  private static final long serialVersionUID = 1L;

  private static final List<String> LANGUAGES =
      List.of(
          "Arabic",
          "Danish",
          "Dutch",
          "English",
          "Finnish",
          "French",
          "German",
          "Greek",
          "Hungarian",
          "Italian",
          "Norwegian",
          "Portuguese",
          "Romanian",
          "Russian",
          "Spanish",
          "Swedish",
          "Tamil",
          "Turkish");

  private final JobOptions options;
  private final IndexDefinition index;

  BuildIndex(JobOptions options, String column, IndexType type) {
    this(
        options,
        new IndexDefinition(
            column + "_idx",
            column,
            IndexKind.valueOf(type.name()),
            "l2",
            0,
            0,
            IndexDefinition.DEFAULT_BITS,
            ""));
  }

  private BuildIndex(JobOptions options, IndexDefinition index) {
    this.options = options;
    this.index = index;
  }

  /** Names the index: by default as its column, with {@code _idx} at the end. */
  public BuildIndex withName(String name) {
    Errors.require(
        !name.isBlank()
            && name.length() <= 255
            && !name.startsWith("__")
            && name.equals(Errors.escape(name)),
        "%s cannot name an index. Use 1 to 255 printable characters that do not start with __.",
        Errors.quote(name));
    return new BuildIndex(options, index.withName(name));
  }

  /** For vectors: {@link Metric#L2} by default. */
  public BuildIndex withMetric(Metric metric) {
    require(index.type().isVector(), "a metric");
    return new BuildIndex(options, index.withMetric(metric.name().toLowerCase(Locale.ROOT)));
  }

  /**
   * For vectors: by default one for each 4,096 rows, but at most the rows' square root, and 8,192.
   */
  public BuildIndex withPartitions(int partitions) {
    require(index.type().isVector(), "partitions");
    Errors.require(
        partitions >= 1 && partitions <= 65_536,
        "The partitions must be from 1 to 65536, but are %s.",
        partitions);
    return new BuildIndex(options, index.withPartitions(partitions));
  }

  /**
   * For {@link IndexType#IVF_PQ}: the bytes kept of each vector, a divisor of its length. By
   * default about a sixteenth of that, but at least 8 where possible.
   */
  public BuildIndex withSubVectors(int subVectors) {
    require(index.type() == IndexKind.IVF_PQ, "sub-vectors");
    Errors.require(subVectors >= 1, "The sub-vectors must be 1 or more, but are %s.", subVectors);
    return new BuildIndex(options, index.withSubVectors(subVectors));
  }

  /**
   * For full text: {@code simple} (the default), which splits at spaces and punctuation; {@code
   * whitespace}, {@code raw} or {@code ngram}.
   */
  public BuildIndex withTokenizer(String tokenizer) {
    return withText("a tokenizer", "base_tokenizer", tokenizer, KnownFeatures.TOKENIZERS);
  }

  /**
   * For full text: the language of stems and stop words, by its English name. English by default.
   */
  public BuildIndex withLanguage(String language) {
    return withText("a language", "language", language, LANGUAGES);
  }

  /** For full text: keeps the positions of words, which a search for a phrase needs. */
  public BuildIndex withPositions() {
    require(index.type() == IndexKind.INVERTED, "positions");
    return new BuildIndex(options, index.withTokenizer("with_position", true));
  }

  private BuildIndex withText(String what, String setting, String value, List<String> choices) {
    require(index.type() == IndexKind.INVERTED, what);
    return new BuildIndex(
        options,
        index.withTokenizer(
            setting,
            choices.stream()
                .filter(value::equalsIgnoreCase)
                .findFirst()
                .orElseThrow(
                    () ->
                        Errors.invalid(
                            "%s is not %s. Choose one of %s.",
                            Errors.quote(value), what, String.join(", ", choices)))));
  }

  private void require(boolean applies, String option) {
    Errors.require(
        applies,
        "An index of the type %s takes no %s. Leave that out.",
        index.type().label(),
        option.replaceFirst("^a ", ""));
  }

  /** See {@link io.lancebeam.io.CommitTransform#withOperationId}. */
  public BuildIndex withOperationId(String id) {
    return new BuildIndex(options.withOperationId(id), index);
  }

  @Override
  protected JobResult plan(JobInput input) {
    String parameters = index.name() + " " + index.column() + " " + index.type();
    return DeferredJob.expand(
        input, "index", options.withParameters(parameters), new CreateIndex(index));
  }

  @Override
  public void populateDisplayData(DisplayData.Builder display) {
    options.populate(display);
    display
        .add(DisplayData.item("column", index.column()))
        .add(DisplayData.item("type", index.type().label()));
  }

  @Override
  protected JobOptions options() {
    return options;
  }

  @Override
  protected BuildIndex withOptions(JobOptions options) {
    return new BuildIndex(options, index);
  }
}
