import { useQuery } from "@tanstack/react-query";
import { use } from "react";
import { client, unwrap } from "../api/client";
import type { Schemas } from "../api/types";
import { QuestionContext } from "./contexts";
import { type FileValue, nameOf, pageOf, typeOf } from "./file";

export type Page = Schemas["FilePage"];
export type PictureSize = "thumbnail" | "full" | "large";

function queryOf(file: FileValue): string {
  const page = pageOf(file);
  const query = new URLSearchParams({ name: nameOf(file), type: typeOf(file) });
  if (page !== undefined) query.set("page", String(page));
  return String(query);
}

export function useAddresses(file: FileValue) {
  const question = use(QuestionContext);
  const [root, query] = [`/api/${question ? `asks/${question}/` : ""}files/${file.$file}/`, queryOf(file)];
  return {
    download: `${root}?${query}`,
    picture: (number: number, size: PictureSize) => `${root}pictures/${number}/?${query}&size=${size}`,
  };
}

export function usePages(file: FileValue) {
  const [id, digest, query] = [use(QuestionContext), file.$file, queryOf(file)];
  return useQuery({
    queryKey: ["file pages", id, digest, query],
    queryFn: ({ signal }) => {
      const how = { signal, querySerializer: () => query };
      return unwrap(
        id
          ? client.GET("/api/asks/{id}/files/{digest}/pages/", { params: { path: { id, digest } }, ...how })
          : client.GET("/api/files/{digest}/pages/", { params: { path: { digest } }, ...how }),
      );
    },
    staleTime: Number.POSITIVE_INFINITY,
  });
}
