package io.lancebeam.evolve.internal.provider;

import com.google.auto.service.AutoService;
import com.google.common.primitives.Ints;
import io.lancebeam.evolve.CallPolicy;
import io.lancebeam.evolve.LanceEvolve;
import io.lancebeam.evolve.internal.compute.Computation;
import io.lancebeam.evolve.internal.compute.ExternalCalls;
import io.lancebeam.evolve.internal.compute.SocketFunction;
import io.lancebeam.io.WriteResult;
import io.lancebeam.io.internal.provider.Configuration;
import io.lancebeam.io.internal.provider.JobProvider;
import io.lancebeam.io.internal.provider.Options;
import io.lancebeam.io.internal.provider.Provider;
import java.util.Set;
import org.apache.beam.sdk.schemas.Schema.FieldType;
import org.apache.beam.sdk.schemas.transforms.SchemaTransformProvider;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.PCollectionRowTuple;
import org.apache.beam.sdk.values.Row;

/**
 * {@link LanceEvolve#computeColumns} with a function of another SDK. With no input it gives the
 * batches to compute, and with the answers as its input it commits them. In one process, a socket
 * serves the function instead.
 */
@AutoService({Provider.class, SchemaTransformProvider.class})
public final class FunctionProvider extends JobProvider {
  public FunctionProvider() {
    super(
        "compute_function",
        "Adds or refreshes columns of a Lance table with a Python function.",
        LanceEvolve.ComputeColumns.class,
        FunctionProvider::start,
        required("function", FieldType.STRING, "The function's name."),
        required("inputs", NAMES, "The columns that it gets."),
        optional(
            "stale_version",
            FieldType.STRING,
            "Compute only the rows that are stale for this version of the function."),
        optional("socket", FieldType.STRING, "The Unix socket on which it is served."),
        optional("calls_in_flight", FieldType.INT64, "How many calls go to the socket at once."),
        optional(
            "pinned_version",
            FieldType.INT64,
            "With an input: the version that its batches were read from."));
  }

  @Override
  protected Set<Options> leftOut() {
    return Set.of(Options.ONLY_STALE);
  }

  private static LanceEvolve.ComputeColumns start(Configuration given) {
    SocketFunction function =
        new SocketFunction(given.text("function"), given.find("socket", String.class).orElse(""));
    LanceEvolve.ComputeColumns job =
        LanceEvolve.computeColumnsWith(given.table(), new Computation.ByBatch(function))
            .withInputs(given.names("inputs"));
    if (given.has("calls_in_flight")) {
      int calls = Ints.saturatedCast(given.number("calls_in_flight"));
      job = job.withCallPolicy(CallPolicy.create().withCallsInFlight(calls));
    }
    return given.has("stale_version") ? job.onlyWhereStale(given.text("stale_version")) : job;
  }

  @Override
  protected PCollection<Row> expand(Object job, PCollectionRowTuple input, Configuration given) {
    ExternalCalls halves = new ExternalCalls(((LanceEvolve.ComputeColumns) job).job());
    if (input.getAll().isEmpty()) {
      return halves.requests(input.getPipeline().begin());
    }
    PCollection<Row> answers = input.getSinglePCollection();
    return reportOf(
        new WriteResult(answers, halves.finish(answers, given.number("pinned_version"))));
  }
}
