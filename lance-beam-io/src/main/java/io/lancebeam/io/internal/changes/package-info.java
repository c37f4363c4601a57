/** Finds the rows in which two versions of a table differ, from their manifests. */
@NullMarked
package io.lancebeam.io.internal.changes;

import org.jspecify.annotations.NullMarked;
