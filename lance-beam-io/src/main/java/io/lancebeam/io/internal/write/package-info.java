/** Writes whole rows as new fragments: create, append, overwrite, and the inserts of an upsert. */
@NullMarked
package io.lancebeam.io.internal.write;

import org.jspecify.annotations.NullMarked;
