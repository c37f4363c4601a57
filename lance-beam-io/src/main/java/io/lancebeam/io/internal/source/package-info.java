/** Sources of rows, whatever their format: how one is opened, split and read as cells. */
@NullMarked
package io.lancebeam.io.internal.source;

import org.jspecify.annotations.NullMarked;
