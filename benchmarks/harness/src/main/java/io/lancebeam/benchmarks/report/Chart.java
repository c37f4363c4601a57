package io.lancebeam.benchmarks.report;

import io.lancebeam.benchmarks.data.Contender;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.stream.Collectors;

/** Warm wall times as an SVG bar chart: a group of bars for each workload, on its own scale. */
public final class Chart {
  private static final int WIDTH = 820;
  private static final int BARS_LEFT = 280;
  private static final int LONGEST_BAR = 460;
  private static final int LINE = 18;
  private static final int GAP = 14;

  private final StringBuilder shapes = new StringBuilder();
  private int top = 52;

  private Chart() {}

  public static String svg(List<Result> results) {
    Chart chart = new Chart();
    chart.text(
        16,
        28,
        "font-size='16' font-weight='bold'",
        "Warm wall time on Spark local[2] (shorter is better)");
    results.stream()
        .collect(Collectors.groupingBy(Result::workload, LinkedHashMap::new, Collectors.toList()))
        .forEach(chart::group);
    return """
        <svg xmlns='http://www.w3.org/2000/svg' width='%1$s' height='%2$s' viewBox='0 0 %1$s %2$s'
             font-family='Helvetica, Arial, sans-serif' font-size='12' fill='#1f2328'>
        <title>Warm wall seconds by workload and system</title>
        <rect width='%1$s' height='%2$s' fill='#ffffff'/>
        %3$s</svg>
        """
        .formatted(WIDTH, chart.top, chart.shapes);
  }

  private void group(String workload, List<Result> results) {
    rectangle(16, top - GAP / 2 - 2, WIDTH - 32, 1, "#e1e4e8");
    text(16, top + 11, "font-weight='bold'", workload);
    double slowest = results.stream().mapToDouble(Result::warmWallSeconds).max().orElseThrow();
    for (Result result : results) {
      String weight = result.contender() == Contender.LANCE_BEAM ? "font-weight='bold'" : "";
      int length = (int) Math.max(1, Math.round(LONGEST_BAR * result.warmWallSeconds() / slowest));
      text(BARS_LEFT - 8, top + 11, "text-anchor='end' " + weight, result.system());
      rectangle(BARS_LEFT, top, length, LINE - 4, colour(result.contender()));
      text(
          BARS_LEFT + length + 6, top + 11, weight, Tables.number(result.warmWallSeconds()) + " s");
      top += LINE;
    }
    top += GAP;
  }

  private void text(int x, int y, String attributes, String text) {
    shapes.append("<text x='%s' y='%s' %s>%s</text>\n".formatted(x, y, attributes, text));
  }

  private void rectangle(int x, int y, int width, int height, String colour) {
    shapes.append(
        "<rect x='%s' y='%s' width='%s' height='%s' fill='%s'/>\n"
            .formatted(x, y, width, height, colour));
  }

  private static String colour(Contender system) {
    return switch (system) {
      case LANCE_BEAM -> "#0969da";
      case BASELINE -> "#80ccff";
      case LANCE_SPARK -> "#e08a1e";
      case LANCE_SPARK_MERGE -> "#f0bd7a";
      case LANCE_NATIVE -> "#8250df";
      case PYLANCE -> "#bf3989";
      case DUCKDB -> "#d4a72c";
      case DELTA -> "#6e7781";
      case DELTA_DV -> "#afb8c1";
      case FLOOR -> "#4ac26b";
    };
  }
}
