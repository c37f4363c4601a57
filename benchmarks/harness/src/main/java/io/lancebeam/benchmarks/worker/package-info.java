/** The JVM that is measured: it carries out orders with one engine. */
@NullMarked
package io.lancebeam.benchmarks.worker;

import org.jspecify.annotations.NullMarked;
