// The entry point pops from an empty stack.
.assembly extern System.Runtime { .ver 10:0:0:0 .publickeytoken = (B0 3F 5F 7F 11 D5 0A 3A) }
.assembly invalid_main { }

.class abstract sealed Program extends [System.Runtime]System.Object {
  .method static void Main() { .entrypoint pop ret }
}
