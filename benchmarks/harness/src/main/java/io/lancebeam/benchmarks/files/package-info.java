/** Writes and checks the data with Arrow and lance-core alone, never with the connector. */
@NullMarked
package io.lancebeam.benchmarks.files;

import org.jspecify.annotations.NullMarked;
