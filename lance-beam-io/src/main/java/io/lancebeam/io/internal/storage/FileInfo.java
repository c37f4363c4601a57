package io.lancebeam.io.internal.storage;

import java.io.Serializable;

/** A file's location, its size in bytes, and a text that changes whenever its content does. */
public record FileInfo(String uri, long size, String stamp) implements Serializable {}
