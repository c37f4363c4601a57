/**
 * Looks after a Lance table: indexes, compaction, versions and exports. Start at {@link
 * io.lancebeam.maintain.LanceMaintain}.
 *
 * @serial exclude
 */
@NullMarked
package io.lancebeam.maintain;

import org.jspecify.annotations.NullMarked;
