/** The cases at scale that keep a table current. They run in this JVM, on the DirectRunner. */
@NullMarked
package io.lancebeam.benchmarks.current;

import org.jspecify.annotations.NullMarked;
