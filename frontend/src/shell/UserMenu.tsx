import { ActionIcon, Menu, useComputedColorScheme, useMantineColorScheme } from "@mantine/core";
import { KeyRound, LogOut, Moon, Plug, Shield, Sun, UserRound } from "lucide-react";
import { Link } from "react-router";
import { logOut, useSession } from "../api/account";
import { notifyError } from "../ui/ErrorNotice";
import { useRoles } from "./workspaces";

export function UserMenu() {
  const user = useSession().data?.user;
  const { toggleColorScheme } = useMantineColorScheme();
  const dark = useComputedColorScheme() === "dark";
  const { views } = useRoles();
  if (!user) return null;
  return (
    <Menu>
      <Menu.Target>
        <ActionIcon variant="light" radius="xl" size={32} fw={600} aria-label="Account menu">
          {[...user.username][0]?.toUpperCase()}
        </ActionIcon>
      </Menu.Target>
      <Menu.Dropdown>
        <Menu.Label>{user.username}</Menu.Label>
        <Menu.Item component={Link} to="/account" leftSection={<UserRound size={15} />}>
          Account
        </Menu.Item>
        {views && (
          <>
            <Menu.Item component={Link} to="/connections" leftSection={<Plug size={15} />}>
              Connections
            </Menu.Item>
            <Menu.Item component={Link} to="/secrets" leftSection={<KeyRound size={15} />}>
              Secrets
            </Menu.Item>
          </>
        )}
        {user.is_administrator && (
          <Menu.Item component="a" href="/admin/" leftSection={<Shield size={15} />}>
            Admin
          </Menu.Item>
        )}
        <Menu.Item onClick={toggleColorScheme} leftSection={dark ? <Sun size={15} /> : <Moon size={15} />}>
          {dark ? "Light theme" : "Dark theme"}
        </Menu.Item>
        <Menu.Divider />
        <Menu.Item onClick={() => logOut().catch(notifyError)} leftSection={<LogOut size={15} />}>
          Log out
        </Menu.Item>
      </Menu.Dropdown>
    </Menu>
  );
}
