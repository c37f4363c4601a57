/** How each system does each workload. */
@NullMarked
package io.lancebeam.benchmarks.engines;

import org.jspecify.annotations.NullMarked;
