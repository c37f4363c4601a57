/** What the tables and sources hold. Plain Java, since the peers' JVMs load it too. */
@NullMarked
package io.lancebeam.benchmarks.data;

import org.jspecify.annotations.NullMarked;
