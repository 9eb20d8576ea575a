"""The workspace that the tests of questions about C and C++ share."""

STORE = {
    "include/api.h": """
        #pragma once
        #define KV_BEGIN namespace kv {
        #define KV_END }
        #define GETTER(name) int name() const { return 0; }
        #define HANDLER(name) on_##name
        #define LIMIT 8
        """,
    "include/db.h": """
        #pragma once
        #include <string>
        #include "api.h"
        namespace kv {
        struct Range { int first; };

        class Slice {
         public:
          Slice(const char* text) : size_(1) {}
          Slice(const char* text, int size);
          ~Slice();
          char operator[](int at) const { return 0; }
          int operator()(int at) { return at; }
          operator bool() const { return size_; }
          friend bool operator==(const Slice& a, const Slice& b) { return true; }
         private:
          int size_;
        };

        class DB {
         public:
          virtual ~DB() {}
          virtual int Get(const Slice& key) = 0;
          int Get(const Slice& key, int tries);
          void Flush();
          void Missing();
          virtual void Seek(int to) {}
          GETTER(version)
        };

        class MemoryDB : public DB {
         public:
          MemoryDB();
          using Offset = int;
          void Seek(Offset to) override {}
          int Get(const Slice& key);
        };

        template <class T>
        T Twice(T value) { return value + value; }
        }
        """,
    "src/db.cc": """
        #include "db.h"
        KV_BEGIN
        static int Hash(int seed) { return seed * 31; }
        static int Hash(const char* text) { return 7; }
        Slice::Slice(const char* text, int size) : size_(size) {}
        Slice::~Slice() {}
        MemoryDB::MemoryDB() {}
        int MemoryDB::Get(const Slice& key) {
          return Hash(1);
        }
        int DB::Get(const Slice& key, int tries) {
          return Hash("text");
        }
        void DB::Flush() {}
        KV_END
        """,
    "src/server.cc": """
        #include "db.h"
        using namespace kv;
        namespace {
        class Server {
         public:
          int Handle(DB* db, const Slice& k) {
            Slice name("a", 1);
            Range* range = new Range();
            if (name == k) db->Flush();
            int found = db->Get(k);
            Slice* next = &name;
            (*next)(3);
            int (*steps[])(int) = {Twice<int>};
            steps[found](4);
            delete db;
            return found + Twice<int>(name[0]) + name(2);
          }
          void Forgotten() {}
        };
        }
        int main() {
          Server server;
          return server.Handle(new MemoryDB(), "k");
        }
        """,
    "src/util.c": """
        #include "api.h"
        static int only_for_dead(void) { return 1; }
        static int dead(void) { return only_for_dead(); }
        static int kept(void) { return 0; }  /* indexer: keep */
        static void on_close(void) {}
        static void in_fragment(void) {}
        static void in_attribute(int *p) {}
        __attribute__((constructor)) static void early(void) {}
        #ifdef _WIN32
        static void for_windows(void) {}
        #endif
        int linkable(void) { int x __attribute__((cleanup(in_attribute))); return LIMIT; }
        void *PyInit_kv(void) { return 0; }
        """,
    "src/table.inc": "in_fragment,\n",
    "tests/db_test.cc": """
        #include "db.h"
        using namespace kv;
        class DBTest {
         public:
          void SetUp() {}
        };
        TEST_F(DBTest, Retries) {
          MemoryDB memory;
          DB* db = &memory;
          db->Get("k", 3);
        }
        TEST(Lookup, Once) {
          MemoryDB memory;
          memory.Get("k");
        }
        """,
    "tests/util_test.c": """
        int linkable(void);
        int main(void) { return linkable(); }
        """,
}
