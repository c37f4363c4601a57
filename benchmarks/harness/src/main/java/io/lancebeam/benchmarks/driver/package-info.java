/** Starts the measured JVMs, gives them fresh data in turn, and checks what they wrote. */
@NullMarked
package io.lancebeam.benchmarks.driver;

import org.jspecify.annotations.NullMarked;
