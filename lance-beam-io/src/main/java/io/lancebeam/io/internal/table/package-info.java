/** Immutable descriptions of tables, their versions, and the edits that a job makes. */
@NullMarked
package io.lancebeam.io.internal.table;

import org.jspecify.annotations.NullMarked;
