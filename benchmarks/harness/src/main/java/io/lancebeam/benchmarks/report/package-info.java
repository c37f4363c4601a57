/** The figures as JSON, as a table and as a chart. */
@NullMarked
package io.lancebeam.benchmarks.report;

import org.jspecify.annotations.NullMarked;
