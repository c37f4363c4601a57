/** The benchmark's command line. */
@NullMarked
package io.lancebeam.benchmarks;

import org.jspecify.annotations.NullMarked;
