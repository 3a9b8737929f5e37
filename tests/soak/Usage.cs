using System;
using System.IO;
using System.Linq;
using System.Runtime.InteropServices;

// What a process holds once its garbage is gone.
static class Usage
{
    const int CollectionsToUnload = 4; // a context goes in steps, with finalizers between them

    struct MallocInfo
    {
        public long Arena, FreeChunks, FastChunks, MappedChunks, MappedBytes, Unused, FastBytes, UsedBytes, FreeBytes, Top;
    }

    [DllImport("libc")] static extern MallocInfo mallinfo2();

    public static string Measure()
    {
        for (int i = 0; i < CollectionsToUnload; i++)
        {
            GC.Collect();
            GC.WaitForPendingFinalizers();
        }
        MallocInfo malloc = mallinfo2();
        return Json.Of([
            ("heap KiB", GC.GetTotalMemory(false) >> 10),
            ("malloc KiB", (malloc.UsedBytes + malloc.MappedBytes) >> 10),
            ("resident KiB", Environment.WorkingSet >> 10),
            ("mappings", File.ReadLines("/proc/self/maps").Count()),
            ("threads", Directory.GetDirectories("/proc/self/task").Length),
            ("descriptors", Directory.GetFileSystemEntries("/proc/self/fd").Length),
        ]);
    }
}
